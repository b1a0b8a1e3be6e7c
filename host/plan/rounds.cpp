#include "plan/rounds.hpp"

#include "bridge/callbacks.hpp"
#include "bridge/services.hpp"
#include "os/threads.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <vector>

namespace davit::plan {
namespace {

using Outcome = controller::Result::Kind;

}  // namespace

bool has_synced_caches(const bridge::Instance& plugin, const davit_controller& controller) {
  const auto is_synced = [](const bridge::Trigger& trigger) {
    return !trigger.cache || std::ranges::all_of(trigger.cache->view->informers(),
                                                 [](const auto& informer) { return informer->synced(); });
  };
  return plugin.services().namespaces.names() && std::ranges::all_of(controller.triggers, is_synced);
}

bool is_in_selected_namespace(const bridge::Instance& plugin, const Key& key) {
  const cache::NamespaceScope& namespaces = plugin.services().namespaces;
  return !namespaces.has_selector() || key.ns.empty() || namespaces.may_include(key.ns) ||
         plugin.declarations().rbac.names_namespace(key.ns);
}

void Rounds::run(const os::CancelScope& scope) {
  for (std::size_t round = 0;; ++round) {
    const bool has_events = filler_.catch_up(scope);
    // A key that has written runs again, because it may take one step at a time and ask for a timer between
    // steps.
    std::set<Author> again = log_.take_authors();
    for (const Author& author : again) {
      if (++writing_rounds_[author] <= most_writing_rounds) continue;
      findings_.add_error(author,
                          concat("not settling: it still writes after ", most_writing_rounds, " rounds"));
    }
    // A retry can end differently only if something has changed.
    const bool has_changed = has_events || !again.empty();
    for (const auto& [author, result] : failures_) {
      if (has_changed && result.kind != Outcome::TerminalError) again.insert(author);
    }

    if (round == most_rounds || log_.size() > most_objects) {
      findings_.add_error({}, concat("not settling: the plan was stopped after ", round,
                                     " rounds and writes to ", log_.size(), " objects"));
      break;
    }
    if (!run_round(again, scope)) break;
  }
  for (const auto& [author, result] : failures_) {
    if (!findings_.has_error_of(author))
      findings_.add_error(author, "the reconcile failed: " + result.message);
  }
}

bool Rounds::run_round(const std::set<Author>& again, const os::CancelScope& scope) {
  bool any = false;
  for (bridge::Instance& plugin : plugins_) {
    if (plugin.state() != bridge::Instance::State::Running) continue;
    for (davit_controller& controller : plugin.handles().controllers) {
      if (!has_synced_caches(plugin, controller)) continue;
      const std::string& name = controller.options.name;
      std::set<Key> keys;
      for (const controller::WorkQueue::Item& item : controller.running->take_due()) keys.insert(item.key);
      for (const Author& author : again) {
        if (author.controller == name && author.key != Key()) keys.insert(author.key);
      }
      std::erase_if(keys, [&](const Key& key) {
        return has_given_up_on({plugin.name(), name, key}) || !is_in_selected_namespace(plugin, key);
      });
      any = any || !keys.empty();
      reconcile_all(plugin, controller, keys, scope);
      scope.check();
    }
  }
  return any;
}

void Rounds::reconcile_all(bridge::Instance& plugin, davit_controller& controller, const std::set<Key>& keys,
                           const os::CancelScope& scope) {
  // A few threads are enough to overlap the reads from the API server.
  constexpr std::size_t most_workers = 16;
  std::vector<controller::Result> results(keys.size());
  {
    os::ThreadPool pool(controller.options.name,
                        {.threads = std::min(controller.options.workers, most_workers)});
    auto result = results.begin();
    for (const Key& key : keys) {
      pool.post([&, &outcome = *result++] {
        try {
          scope.check();
          outcome = bridge::reconcile(plugin, controller, {key}, scope.within(controller.options.timeout));
        } catch (const std::exception& error) {
          outcome = {.kind = Outcome::Error, .message = error.what()};
        }
      });
    }
  }
  auto result = results.begin();
  for (const Key& key : keys) {
    const Author author{plugin.name(), controller.options.name, key};
    if (result->kind == Outcome::Done || result->kind == Outcome::RequeueAfter) {
      failures_.erase(author);
    } else {
      failures_[author] = std::move(*result);
    }
    ++result;
  }
}

bool Rounds::has_given_up_on(const Author& author) const {
  const auto found = writing_rounds_.find(author);
  return found != writing_rounds_.end() && found->second > most_writing_rounds;
}

}  // namespace davit::plan
