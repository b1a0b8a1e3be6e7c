#include "object_reconciler.hpp"

#include "runs.hpp"

#include <algorithm>

namespace kuberik {
namespace {

using davit::concat;
using davit::Context;
using davit::Key;
using davit::Object;
using enum Step::Action;
using namespace std::chrono_literals;

constexpr auto refusal_recheck = 5s;
// A Play is as a rule running well within this, which saves reporting the two phases before.
constexpr std::chrono::seconds time_to_get_going = 3s;

// One reconcile of one object for one Movie.
class Visit {
 public:
  Visit(const Studio& studio, Context& ctx, const Key& key, Production& production, const Remit& remit)
      : studio_(studio), ctx_(ctx), key_(key), production_(production), remit_(remit), movie_(remit.movie) {}

  davit::Result run() {
    // Once the Movie's newest spec has been checked, all its objects are queued again.
    if (!is_current(studio_, ctx_, movie_)) return davit::done();
    const auto slash = key_.part.find('/');
    entry_ = movie_.entry_for(key_.part.substr(0, slash));
    const auto cache =
        entry_ ? ctx_.watched(studio_.objects, source_of(movie_, *entry_)).cache : std::nullopt;
    if (!cache) return davit::done();
    object_ = ctx_.get(*cache, {key_.ns, key_.part.substr(slash + 1)});
    if (!object_) {
      production_.dropped_reports.set(key_, {});
      ctx_.enqueue(studio_.history_controller, {key_.ns, key_.name});
      return davit::done();
    }
    const auto plays = ctx_.lookup(studio_.plays_by_shelf, shelf(movie_.ns, movie_.uid, object_->uid()));
    if (!plays.empty())
      newest_ = std::ranges::max(plays, {}, [](const Object& play) { return run_of(play.name()); });

    if (step().action == Release) return release();
    if (!remit_.allows(entry_->group_kind(), Clock::now())) return davit::done();
    if (step().action == Hold) object_ = ctx_.add_finalizer(*object_, movie_.finalizer());
    if (step().action == Start) {
      waiting_ = !production_.line.ask(key_, vacancies());
      if (!waiting_ && !start()) return davit::done();
    }
    return report();
  }

  // It must follow `run`, however that ends, or the line would stand still.
  void give_way() {
    if (!waiting_) production_.line.leave(key_);
    for (const Key& next : production_.line.call_next(vacancies()))
      ctx_.enqueue(studio_.object_controller, next);
  }

 private:
  [[nodiscard]] Step step() const {
    static const Json none;
    return next_step(movie_, *entry_, object_->json(), newest_ ? newest_->json() : none);
  }

  [[nodiscard]] Line::Vacancies vacancies() const {
    return [this] {
      const auto unfinished =
          ctx_.lookup(studio_.plays_by_shelf, shelf(movie_.ns, movie_.uid, shelves::unfinished));
      return movie_.max_concurrent_plays - std::min(movie_.max_concurrent_plays, unfinished.size());
    };
  }

  davit::Result release() {
    ctx_.remove_finalizer(*object_, movie_.finalizer());
    return davit::done();
  }

  // Returns false if a cache turns out to be behind, in which case its event brings us back.
  bool start() {
    const auto live = ctx_.fetch({entry_->api_version, entry_->kind}, object_->key());
    if (!live || live->uid() != object_->uid()) return false;
    object_ = live;
    const Step due = step();
    if (due.action != Start) return false;

    const Json play = desired_play(movie_, *entry_, live->json(), live->text(), due.run);
    try {
      newest_ = ctx_.create(play);
    } catch (const davit::Error& error) {
      if (error.has_cause("NamespaceTerminating")) {
        release();
        return false;
      }
      if (error.is_already_exists()) return false;
      if (error.is_rejection()) ctx_.warning_event(*live, "PlayFailed", error.what());
      throw;
    }
    ctx_.event(*live, "PlayStarted", concat("Play ", newest_->name(), " has started"));
    return true;
  }

  davit::Result report() {
    if (!entry_->write_status || !newest_ || !is_selected(*entry_, object_->json())) return davit::done();
    const Json& play = newest_->json();
    const davit::Time now = davit::now();
    if (phase_of(play).empty() || phase_of(play) == phases::created) {
      const auto age = now - davit::parse_time(play["metadata"]["creationTimestamp"].as_string());
      if (std::chrono::abs(age) < time_to_get_going) return davit::requeue_after(time_to_get_going - age);
    }

    const std::string news = concat(newest_->uid(), describe(play));
    if (production_.dropped_reports.get(key_) == news) return davit::done();
    const Object saved = ctx_.save_status(*object_, reported_status(object_->json(), play, now));
    const bool kept = reported_status(saved.json(), play, now) == saved["status"];
    production_.dropped_reports.set(key_, kept ? std::string() : news);
    return davit::done();
  }

  const Studio& studio_;
  Context& ctx_;
  const Key& key_;
  Production& production_;
  const Remit& remit_;
  const Movie& movie_;
  const Entry* entry_ = nullptr;
  std::optional<Object> object_;
  std::optional<Object> newest_;
  bool waiting_ = false;
};

}  // namespace

davit::Result reconcile_object(const Studio& studio, Context& ctx, const Key& key) {
  const Key movie_key{key.ns, key.name};
  const auto production = studio.productions.find(movie_key);
  const auto remit = production ? production->remit() : nullptr;
  if (!remit) return davit::done();

  Visit visit(studio, ctx, key, *production, *remit);
  davit::Result result;
  std::string refusal;
  try {
    result = visit.run();
  } catch (const davit::Error& error) {
    if (is_forbidden(error)) {
      refusal = concat(key.part, ": ", error.what());
      result = davit::requeue_after(refusal_recheck);
    } else if (error.is_not_found() || error.code() == davit::Code::NoSuchKind) {
      // The watch is about to say so.
      result = davit::requeue_after(1s);
    } else {
      visit.give_way();
      throw;
    }
  }
  visit.give_way();
  if (production->refusals.set(key, std::move(refusal))) ctx.enqueue(studio.movie_controller, movie_key);
  return result;
}

}  // namespace kuberik
