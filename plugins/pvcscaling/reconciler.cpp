#include "reconciler.hpp"

#include "pvcscaling/usage/usage.hpp"

#include <davit/error.hpp>

#include <algorithm>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;

constexpr std::string_view no_usage = "PVCAutoScaleCollectUsage";
constexpr std::string_view too_many_claims = "TooManyClaims";

Duration interval_of(const Object& inspector) {
  try {
    return poll_interval(inspector.json());
  } catch (const davit::Error&) {
    return poll_interval({});  // The inspector's status reports it.
  }
}

std::optional<Key> pod_with_too_many_claims(const Enrolment& enrolment) {
  for (const auto& [claim, enrolled] : enrolment) {
    for (const auto& holder : enrolled.holders) {
      if (holder->has_too_many_claims) return holder->pod.key();
    }
  }
  return std::nullopt;
}

// An entry may be all that records a cooldown, so only the API server can show that its PVC is gone.
bool is_obsolete(Context& ctx, const Caches& caches, const Key& claim, const Json& entry) {
  try {
    return !record_in(entry, json_of(ctx.get(caches.claims, claim))) &&
           !record_in(entry, json_of(ctx.fetch(davit::kinds::persistent_volume_claim, claim)));
  } catch (const davit::Error&) {
    if (ctx.cancelled()) throw;
    return false;  // Its namespace is not watched or the request failed, so nothing is known of the PVC.
  }
}

}  // namespace

void Reconciler::Notes::keep_only(const Enrolment& enrolment) {
  std::erase_if(claims, [&](const auto& known) { return !enrolment.contains(known.first); });
  std::set<std::string_view> pods;
  for (const auto& [claim, enrolled] : enrolment) {
    for (const auto& holder : enrolled.holders) pods.insert(holder->pod.uid());
  }
  std::erase_if(asked, [&](const std::string& uid) { return !pods.contains(uid); });
}

davit::Result Reconciler::reconcile(Context& ctx, const Key& key) {
  const auto inspector = ctx.get(caches_.inspectors, key);
  if (!inspector || inspector->deleting()) {
    notes_.erase(key);
    metrics_.board->post(key, {});
    return davit::done();
  }
  Notes& notes = notes_[*inspector];

  // The time is set first as well, so that the retries of a pass that fails do not read everything again.
  if (std::exchange(notes.generation, inspector->generation()) != inspector->generation() ||
      Clock::now() >= notes.next_pass) {
    notes.next_pass = Clock::now() + interval_of(*inspector);
    full_pass(ctx, *inspector, notes);
    notes.next_pass = Clock::now() + interval_of(*inspector);
  } else if (!reads_from_kubelet(inspector->json())) {
    read_new_pods(ctx, *inspector, notes);
  }
  report(ctx, *inspector, notes);
  return davit::requeue_after(notes.next_pass - Clock::now());
}

void Reconciler::full_pass(Context& ctx, const Object& inspector, Notes& notes) const {
  const Enrolment enrolment = enrol(ctx, caches_, inspector);
  notes.keep_only(enrolment);
  notes.asked.clear();
  scale(ctx, inspector, enrolment, notes);

  const auto is_in_hand = [](const auto& known) {
    const Volume& volume = known.second.volume();
    return volume.reading || volume.decision.state == State::Conflict;
  };
  std::string_view lack;
  if (std::ranges::none_of(notes.claims, is_in_hand)) lack = "No Pod yielded a reading";
  if (enrolment.empty()) lack = "No Pod with a claim is enrolled";
  if (inspector["spec"]["pvcScaling"].is_null())
    lack = "spec.pvcScaling is not set, so nothing is read or resized";
  notes.reminders.end_pass();
  if (!lack.empty() && notes.reminders.is_due(no_usage, davit::now()))
    ctx.warning_event(inspector, no_usage, lack);
  if (const auto pod = pod_with_too_many_claims(enrolment);
      pod && notes.reminders.is_due(too_many_claims, davit::now())) {
    ctx.warning_event(inspector, too_many_claims,
                      davit::concat("Only the first ", most_claims_per_pod, " PVCs of Pod ", pod->to_string(),
                                    " are looked after"));
  }
}

// Between passes, reads only what a Pod that has gained an IP address can add.
void Reconciler::read_new_pods(Context& ctx, const Object& inspector, Notes& notes) const {
  Enrolment enrolment = enrol(ctx, caches_, inspector);
  notes.keep_only(enrolment);
  std::erase_if(enrolment, [&](const auto& entry) {
    const auto known = notes.claims.find(entry.first);
    const auto is_new = [&](const auto& holder) {
      return !sidecar_url(*holder).empty() && !notes.asked.contains(std::string(holder->pod.uid()));
    };
    return (known != notes.claims.end() && known->second.volume().reading) ||
           std::ranges::none_of(entry.second.holders, is_new);
  });
  scale(ctx, inspector, enrolment, notes);
}

void Reconciler::scale(Context& ctx, const Object& inspector, const Enrolment& enrolment,
                       Notes& notes) const {
  for (const auto& [key, enrolled] : enrolment) {
    notes.claims[key].look(key, ctx.get(caches_.claims, key));
    for (const auto& holder : enrolled.holders) {
      if (!sidecar_url(*holder).empty()) notes.asked.emplace(holder->pod.uid());
    }
  }
  Findings findings = reads_from_kubelet(inspector.json())
                          ? ask_kubelets(ctx, enrolment, metrics_.read_errors)
                          : ask_sidecars(ctx, enrolment, metrics_.read_errors);
  for (const auto& [key, enrolled] : enrolment) {
    // Reading can take many seconds, in which the policy may have been withdrawn.
    if (!is_same_spec(ctx.get(caches_.inspectors, inspector.key()), inspector)) return;
    try {
      notes.claims[key].scale({ctx, caches_, inspector, enrolled}, std::move(findings[key]));
    } catch (const davit::Error& error) {
      if (ctx.cancelled()) throw;
      ctx.warning("cannot look after a claim", {{"claim", key.to_string()}, {"error", error.what()}});
    }
  }
}

void Reconciler::report(Context& ctx, const Object& seen, Notes& notes) const {
  const Key key = seen.key();
  const auto inspector = ctx.get(caches_.inspectors, key);
  if (!is_same_spec(inspector, seen)) return;

  std::vector<Volume> volumes;
  volumes.reserve(notes.claims.size());
  for (const auto& [claim, scaler] : notes.claims) volumes.push_back(scaler.volume());
  const Json status =
      inspector_status(inspector->json(), volumes, latest_requests(ctx, *inspector, notes), davit::now());
  metrics_.board->post(key, std::move(volumes));
  try {
    ctx.save_status(*inspector, status);
  } catch (const davit::Error& error) {
    if (error.is_conflict() || ctx.cancelled()) throw;
    // Not thrown, because the growing delay of retries would hold up the passes.
    ctx.warning("cannot write an inspector's status", {{"error", error.what()}});
    if (!error.is_not_found() && notes.reminders.is_due(resize_failure, davit::now())) {
      ctx.warning_event(*inspector, resize_failure, error.what());
    }
  }
}

// Drops the entries of claims that are gone, and repairs the rest from the records on the claims.
Json Reconciler::latest_requests(Context& ctx, const Object& inspector, const Notes& notes) const {
  Json requests = inspector["status"]["pvcScalingStatus"];
  for (const auto& [name, entry] : inspector["status"]["pvcScalingStatus"].members()) {
    const auto slash = name.find('/');
    if (is_obsolete(ctx, caches_, {name.substr(0, slash), name.substr(slash + 1)}, entry))
      requests.erase(name);
  }
  for (const auto& [key, scaler] : notes.claims) {
    const auto claim = scaler.keeps_records() ? ctx.get(caches_.claims, key) : std::nullopt;
    const auto own = claim ? record_on(claim->json()) : std::nullopt;
    if (!own) continue;
    const Json& entry = requests[key.to_string()];
    const auto listed = record_in(entry, claim->json());
    // An entry that was kept although it does not fit the cached PVC is newer than the cache.
    if (entry.is_null() || (listed && listed->requested_at <= own->requested_at))
      requests.set(key.to_string(), status_entry(*own, claim->json()));
  }
  return requests;
}

}  // namespace pvcscaling
