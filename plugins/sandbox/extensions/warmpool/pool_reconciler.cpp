#include "sandbox/extensions/warmpool/pool_reconciler.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/extensions/api/blueprint.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <exception>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;
using davit::Request;
using namespace std::chrono_literals;

// A create that was not answered may yet show in the cache, and its generated name is not known.
constexpr Clock::duration pause_after_unknown_outcome = 10s;
// The API server keeps an Event for an hour, so a problem that lasts is reported again.
constexpr Clock::duration warning_interval = 10min;
constexpr std::string_view failed_create = "FailedCreate";

// In waves of 1, 2, 4 and so on, so that a refusal which all would meet is met only once.
void send_in_waves(Context& ctx, std::size_t count, const std::function<Request(std::size_t)>& request,
                   const std::function<void(std::size_t, const std::optional<Object>&)>& on_end) {
  for (std::size_t sent = 0, size = 1; sent < count; size *= 2) {
    std::vector<davit::Pending> wave;
    for (; wave.size() < size && sent < count; ++sent) wave.push_back(ctx.start(request(sent)));

    std::exception_ptr failure;
    for (std::size_t i = 0; i < wave.size(); ++i) {
      std::optional<Object> reply;
      try {
        reply = ctx.wait(wave[i]);
      } catch (const davit::Error& error) {
        if (!failure || may_have_happened(error)) failure = std::current_exception();
      }
      on_end(sent - wave.size() + i, reply);
    }
    if (failure) std::rethrow_exception(failure);
  }
}

// Conditional on the version, so that a Sandbox which a claim has just taken is never deleted.
Request removal(const Object& member) {
  return Request::remove(member).if_unchanged(member);
}

// A new Sandbox that the pool would not count, or would replace at once, would be made again without end.
void require_member(Context& ctx, const Object& made, const Object& pool, const Blueprint& demanded) {
  if (is_member(made, pool) && !demanded.is_stale(MemberFacts::of(made.json()))) return;
  ctx.remove_if_unchanged(made);
  throw davit::Error(
      davit::Code::Invalid,
      "an admission webhook changed the owner, labels or annotations by which the pool knows a new member");
}

}  // namespace

davit::Result PoolReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto pool = ctx.get(caches_.pools, key);
  if (!pool || pool->deleting()) {
    notes_.erase(key);
    stock_->forget(key);
    return davit::done();
  }
  Notes& notes = notes_[*pool];

  Context background = ctx.with_priority(priority::refill);
  Pass pass{background, *pool, notes};
  std::string failure;
  try {
    resize(pass);
  } catch (const davit::Error& error) {
    if (may_have_happened(error) || ctx.cancelled())
      notes.refill_at = Clock::now() + pause_after_unknown_outcome;
    if (ctx.cancelled()) throw;
    // These mean that a member was claimed or deleted meanwhile, or that a cache is behind.
    if (error.is_conflict() || error.is_not_found()) {
      pass.next.within(100ms);
    } else {
      failure = error.what();
    }
  }
  warn(pass);
  report(pass);
  return pass.next.result(failure);
}

void PoolReconciler::resize(Pass& pass) {
  const Object& pool = pass.pool;
  pass.sandbox_template = pass.ctx.get(caches_.templates, referenced(pool, "sandboxTemplateRef"));
  std::optional<Blueprint> demanded;
  if (pass.sandbox_template) {
    const Blueprint blueprint = stock_->blueprint(pool, *pass.sandbox_template);
    take_in_orphans(pass, blueprint);
    demanded = blueprint.demanded_by(pool.json());
  }

  const bool can_make = can_make_members(pass, demanded);
  const Blueprint* const only_fresh = demanded ? &*demanded : nullptr;
  const std::int64_t replicas = pool["spec"]["replicas"].as_int(1);
  const Stock::Agenda agenda = stock_->agenda(pass.ctx, pool, replicas, only_fresh);
  const std::vector<Member>& members = agenda.members;
  if (const std::int64_t size = agenda.sound + std::ssize(members);
      size < std::exchange(pass.notes.size, size)) {
    pass.notes.refill_at = std::max(pass.notes.refill_at, Clock::now() + settings_.refill_delay);
  }
  const auto failing =
      std::ranges::find_if(members, [](const Member& one) { return !one.facts.error.empty(); });
  if (failing != members.end() && !pass.problem)
    pass.problem = {"MemberFailed", concat("Sandbox ", failing->sandbox.name(), ": ", failing->facts.error)};
  // A member that could not be replaced is kept, even if it is stuck.
  const auto condemned = can_make ? condemn(pass, members, only_fresh) : std::vector<bool>(members.size());
  const PoolPlan plan = plan_pool(facts_of(members), condemned, replicas - agenda.sound);

  const std::size_t removals = std::min(plan.doomed.size(), static_cast<std::size_t>(settings_.max_batch));
  const auto doomed = [&](std::size_t i) -> const Object& { return members[plan.doomed[i]].sandbox; };
  if (removals > 0) confirm_sources(pass);
  // The next pass may come before the events of these writes.
  send_in_waves(
      pass.ctx, removals, [&](std::size_t i) { return removal(doomed(i)); },
      [&](std::size_t i, const std::optional<Object>&) { stock_->note(pool.key(), doomed(i).name()); });
  if (demanded && can_make) refill(pass, *demanded, plan.missing);
}

bool PoolReconciler::can_make_members(Pass& pass, const std::optional<Blueprint>& blueprint) const {
  if (!blueprint || !pass.sandbox_template) {
    pass.problem = {"TemplateNotFound",
                    concat("there is no SandboxTemplate ",
                           davit::quote(referenced(pass.pool, "sandboxTemplateRef").name))};
    return false;
  }
  if (auto why = settings_.limits.objection(pass.pool["spec"]["replicas"].as_int(1), *blueprint)) {
    pass.problem = {"TooLarge", std::move(*why)};
    return false;
  }
  const auto gap = isolation_.gap_of_template(pass.ctx, *pass.sandbox_template);
  if (gap && gap->failed) pass.problem = {policy_not_ready, gap->message};
  return !gap;
}

void PoolReconciler::refill(Pass& pass, const Blueprint& demanded, std::int64_t missing) {
  Notes& notes = pass.notes;
  const Object& source = pass.sandbox_template.value();
  // A new spec may cure what was refused.
  const std::string generations = concat(pass.pool.generation(), "/", source.uid(), "/", source.generation());
  if (std::exchange(notes.refused_for, generations) != generations || missing == 0) notes.refused = {};
  if (const Clock::time_point now = Clock::now(); now < notes.refused.at) {
    pass.problem = {failed_create, notes.refusal};
    return pass.next.within(notes.refused.at - now);
  }
  const std::int64_t count = missing == 0 ? 0 : allowance(pass, std::min(missing, settings_.max_batch));
  if (count == 0) return;

  const Request create = Request::create(pool_member(pass.pool.json(), source.json(), settings_.evictable));
  try {
    send_in_waves(
        pass.ctx, static_cast<std::size_t>(count), [&](std::size_t) -> const Request& { return create; },
        [&](std::size_t, const std::optional<Object>& made) {
          if (!made) return;
          stock_->note(pass.pool.key(), made->name());
          require_member(pass.ctx, *made, pass.pool, demanded);
        });
  } catch (const davit::Error& error) {
    if (is_race(error) || pass.ctx.cancelled()) throw;
    notes.refusal = error.what();
    backoff_.schedule(notes.refused, pass.pool.ns(), error);
    pass.problem = {failed_create, notes.refusal};
    throw;
  }
  notes.refused = {};
  notes.size += count;
}

// Which members must go follows from the cached pool and template.
void PoolReconciler::confirm_sources(Pass& pass) {
  if (pass.confirmed) return;
  pass.ctx.confirm(pass.pool);
  if (pass.sandbox_template) pass.ctx.confirm(*pass.sandbox_template);
  pass.confirmed = true;
}

void PoolReconciler::take_in_orphans(Pass& pass, const Blueprint& blueprint) const {
  for (const Object& orphan :
       pass.ctx.lookup(caches_.orphans, hash_key(pass.pool.ns(), name_hash(pass.pool.name())))) {
    if (orphan.deleting()) continue;
    MemberFacts facts = MemberFacts::of(orphan.json());
    // Someone has edited this one, so the spec that it was made from says nothing about it.
    if (orphan.generation() > 1) facts.spec_hash.clear();
    if (blueprint.is_stale(facts)) {
      confirm_sources(pass);
      pass.ctx.send(removal(orphan));
      continue;
    }
    Json adopted = orphan.json();
    adopted.edit("metadata").edit("ownerReferences").push(davit::controller_reference(pass.pool.json()));
    pass.ctx.save(orphan, adopted);
    stock_->note(pass.pool.key(), orphan.name());
  }
}

std::vector<bool> PoolReconciler::condemn(Pass& pass, const std::vector<Member>& members,
                                          const Blueprint* only_fresh) const {
  const davit::Time now = davit::now();
  const auto grace = std::chrono::ceil<davit::Time::duration>(settings_.readiness_grace);
  std::vector<bool> condemned;
  condemned.reserve(members.size());
  std::size_t unschedulable = 0;
  for (const Member& member : members) {
    const MemberFacts& facts = member.facts;
    const bool starting = !facts.ready && !facts.terminating;
    const bool overdue = starting && facts.created + grace <= now;
    if (starting && !overdue) pass.next.at(facts.created + grace);
    // A replacement would find no node either, and would lose this one's place in the queue for one.
    const bool spared = overdue && is_unschedulable(pass.ctx, member);
    unschedulable += spared ? 1 : 0;
    condemned.push_back((only_fresh && only_fresh->is_stale(facts)) || (overdue && !spared));
  }

  const bool blocked = unschedulable > 0;
  if (blocked) pass.next.within(settings_.unschedulable_recheck);
  if (std::exchange(pass.notes.blocked, blocked) == blocked) return condemned;
  if (blocked) {
    pass.ctx.warning_event(pass.pool, "WarmPoolNotProgressing",
                           "Some members are past their grace period, and no node can hold them");
  } else {
    pass.ctx.event(pass.pool, "WarmPoolProgressing", "No member is left waiting for a node");
  }
  return condemned;
}

// A member is deleted if the answer is no, so that answer comes from the API server.
bool PoolReconciler::is_unschedulable(Context& ctx, const Member& member) const {
  const auto has_no_node = [](const Object& pod) {
    const Json& scheduled = davit::find_condition(pod["status"], "PodScheduled");
    return scheduled["status"] == "False" && scheduled["reason"] == "Unschedulable";
  };
  if (std::ranges::any_of(ctx.owned_by(caches_.pods, member.sandbox), has_no_node)) return true;
  const auto pod = ctx.fetch(davit::kinds::pod, member.sandbox.key());
  return pod && pod->is_owned_by(member.sandbox) && has_no_node(*pod);
}

// How many of the members that are wanted may be made now.
std::int64_t PoolReconciler::allowance(Pass& pass, std::int64_t wanted) const {
  const Clock::time_point now = Clock::now();
  if (now < pass.notes.refill_at) {
    pass.next.within(pass.notes.refill_at - now);
    return 0;
  }
  if (settings_.refill_rate <= 0) return wanted;

  const std::chrono::duration<double> interval(1 / std::clamp(settings_.refill_rate, 1e-6, 1e6));
  const auto each = std::chrono::duration_cast<Clock::duration>(interval);
  Clock::time_point& spent_until = pass.notes.spent_until;
  // At most a second's worth is saved up, but at least one.
  const Clock::time_point earliest = now - std::max<Clock::duration>(1s, each);
  if (spent_until == Clock::time_point() || spent_until < earliest) spent_until = earliest;
  const std::int64_t allowed = std::min(wanted, (now - spent_until) / each);
  spent_until += allowed * each;
  if (allowed < wanted) pass.next.within(spent_until + each - now);
  return allowed;
}

// A pool's status has no conditions, so an Event says why it is not filling.
void PoolReconciler::warn(Pass& pass) {
  const std::string_view earlier =
      std::exchange(pass.notes.warned_of, pass.problem ? pass.problem->reason : "");
  if (!pass.problem) return;
  const Clock::time_point now = Clock::now();
  if (earlier != pass.problem->reason || now >= pass.notes.warn_again_at) {
    pass.ctx.warning_event(pass.pool, pass.problem->reason, pass.problem->message);
    pass.notes.warn_again_at = now + warning_interval;
  }
  pass.next.within(pass.notes.warn_again_at - now);
}

void PoolReconciler::report(Pass& pass) const {
  // Making many members takes a while, in which the pool may have been edited. Its event brings us back.
  const auto pool = pass.ctx.get(caches_.pools, pass.pool.key());
  if (!pool || pool->uid() != pass.pool.uid() || pool->generation() != pass.pool.generation()) return;

  const auto [replicas, ready] = stock_->census(pass.ctx, *pool);
  const Json& current = (*pool)["status"];
  const std::string selector = concat(labels::warm_pool, "=", name_hash(pool->name()));
  const bool only_counts_differ =
      current["selector"] == selector && current["observedGeneration"].as_int() == pool->generation();
  if (only_counts_differ && current["replicas"].as_int() == replicas &&
      current["readyReplicas"].as_int() == ready) {
    pass.notes.status.end();
  } else if (const auto hold = only_counts_differ ? pass.notes.status.remaining(pass.ctx) : std::nullopt) {
    pass.next.within(*hold);
  } else {
    pass.ctx.save_status(*pool, {{"replicas", replicas},
                                 {"readyReplicas", ready},
                                 {"selector", selector},
                                 {"observedGeneration", pool->generation()}});
    pass.notes.status.end();
  }
}

}  // namespace sandbox
