#include "reconciler.hpp"

#include "pvcscaling/usage/scrape.hpp"

#include <davit/error.hpp>

#include <algorithm>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;

constexpr std::string_view no_usage_reason = "PVCAutoScaleCollectUsage";
constexpr std::string_view too_many_pvcs_reason = "TooManyClaims";

Duration interval_of(const Object& inspector) {
  try {
    return poll_interval(inspector.json());
  } catch (const davit::Error&) {
    return poll_interval({});  // The inspector's Ready condition reports the invalid value.
  }
}

std::optional<Key> pod_with_too_many_pvcs(const SelectedPvcs& selected_pvcs) {
  for (const auto& [pvc, selected] : selected_pvcs) {
    for (const auto& mounting_pod : selected.mounting_pods) {
      if (mounting_pod->has_too_many_pvcs) return mounting_pod->pod.key();
    }
  }
  return std::nullopt;
}

// Returns whether an entry of `status.pvcScalingStatus` belongs to a PVC that was deleted or recreated. The
// entry may be the only record of a cooldown, so the API server must confirm what the cache shows.
bool is_obsolete(Context& ctx, const Caches& caches, const Key& pvc, const Json& entry) {
  try {
    return !record_from_status(entry, json_of(ctx.get(caches.pvcs, pvc))) &&
           !record_from_status(entry, json_of(ctx.fetch(davit::kinds::persistent_volume_claim, pvc)));
  } catch (const davit::Error&) {
    if (ctx.cancelled()) throw;
    return false;  // The PVC's namespace is not watched or the request failed, so the PVC may still exist.
  }
}

}  // namespace

void Reconciler::InspectorState::keep_only(const SelectedPvcs& selected_pvcs) {
  std::erase_if(pvcs, [&](const auto& known) { return !selected_pvcs.contains(known.first); });
  std::set<std::string_view> pods;
  for (const auto& [pvc, selected] : selected_pvcs) {
    for (const auto& mounting_pod : selected.mounting_pods) pods.insert(mounting_pod->pod.uid());
  }
  std::erase_if(scraped_pods, [&](const std::string& uid) { return !pods.contains(uid); });
}

davit::Result Reconciler::reconcile(Context& ctx, const Key& key) {
  const auto inspector = ctx.get(caches_.inspectors, key);
  if (!inspector || inspector->deleting()) {
    states_.erase(key);
    metrics_.snapshot->set(key, {});
    return davit::done();
  }
  InspectorState& state = states_[*inspector];

  // `next_poll` is also set before the poll, so that the retries of a failed poll do not scrape everything
  // again.
  if (std::exchange(state.generation, inspector->generation()) != inspector->generation() ||
      Clock::now() >= state.next_poll) {
    state.next_poll = Clock::now() + interval_of(*inspector);
    poll_all(ctx, *inspector, state);
    state.next_poll = Clock::now() + interval_of(*inspector);
  } else if (!reads_from_kubelet(inspector->json())) {
    poll_new_pods(ctx, *inspector, state);
  }
  update_status(ctx, *inspector, state);
  return davit::requeue_after(state.next_poll - Clock::now());
}

void Reconciler::poll_all(Context& ctx, const Object& inspector, InspectorState& state) const {
  const SelectedPvcs selected_pvcs = select_pvcs(ctx, caches_, inspector);
  state.keep_only(selected_pvcs);
  state.scraped_pods.clear();
  scale(ctx, inspector, selected_pvcs, state);

  const auto has_stats_or_conflict = [](const auto& known) {
    const VolumeStatus& volume = known.second.volume();
    return volume.stats || volume.decision.state == State::Conflict;
  };
  std::string_view problem;
  if (std::ranges::none_of(state.pvcs, has_stats_or_conflict)) problem = "No Pod reported volume stats";
  if (selected_pvcs.empty()) problem = "No Pod with a PVC is selected";
  if (inspector["spec"]["pvcScaling"].is_null())
    problem = "spec.pvcScaling is not set, so no PVC is polled or resized";
  state.event_throttle.end_poll();
  if (!problem.empty() && state.event_throttle.is_due(no_usage_reason, davit::now()))
    ctx.warning_event(inspector, no_usage_reason, problem);
  if (const auto pod = pod_with_too_many_pvcs(selected_pvcs);
      pod && state.event_throttle.is_due(too_many_pvcs_reason, davit::now())) {
    ctx.warning_event(inspector, too_many_pvcs_reason,
                      davit::concat("Only the first ", max_pvcs_per_pod, " PVCs of Pod ", pod->to_string(),
                                    " are managed"));
  }
}

// Runs between full polls. It scrapes only the PVCs that have no stats yet and are mounted by a Pod that has
// just got an IP address.
void Reconciler::poll_new_pods(Context& ctx, const Object& inspector, InspectorState& state) const {
  SelectedPvcs selected_pvcs = select_pvcs(ctx, caches_, inspector);
  state.keep_only(selected_pvcs);
  std::erase_if(selected_pvcs, [&](const auto& entry) {
    const auto known = state.pvcs.find(entry.first);
    const auto is_new = [&](const auto& mounting_pod) {
      return !sidecar_url(*mounting_pod).empty() &&
             !state.scraped_pods.contains(std::string(mounting_pod->pod.uid()));
    };
    return (known != state.pvcs.end() && known->second.volume().stats) ||
           std::ranges::none_of(entry.second.mounting_pods, is_new);
  });
  scale(ctx, inspector, selected_pvcs, state);
}

void Reconciler::scale(Context& ctx, const Object& inspector, const SelectedPvcs& selected_pvcs,
                       InspectorState& state) const {
  for (const auto& [key, selected] : selected_pvcs) {
    state.pvcs[key].observe(key, ctx.get(caches_.pvcs, key));
    for (const auto& mounting_pod : selected.mounting_pods) {
      if (!sidecar_url(*mounting_pod).empty()) state.scraped_pods.emplace(mounting_pod->pod.uid());
    }
  }
  ScrapeResults results = reads_from_kubelet(inspector.json())
                              ? scrape_kubelets(ctx, selected_pvcs, metrics_.read_errors)
                              : scrape_sidecars(ctx, selected_pvcs, metrics_.read_errors);
  for (const auto& [key, selected] : selected_pvcs) {
    // Scraping can take many seconds, during which the inspector may have been changed or deleted.
    if (!is_same_spec(ctx.get(caches_.inspectors, inspector.key()), inspector)) return;
    try {
      state.pvcs[key].scale({ctx, caches_, inspector, selected}, std::move(results[key]));
    } catch (const davit::Error& error) {
      if (ctx.cancelled()) throw;
      ctx.warning("cannot reconcile a PVC", {{"claim", key.to_string()}, {"error", error.what()}});
    }
  }
}

void Reconciler::update_status(Context& ctx, const Object& seen, InspectorState& state) const {
  const Key key = seen.key();
  const auto inspector = ctx.get(caches_.inspectors, key);
  if (!is_same_spec(inspector, seen)) return;

  std::vector<VolumeStatus> volumes;
  volumes.reserve(state.pvcs.size());
  for (const auto& [pvc, scaler] : state.pvcs) volumes.push_back(scaler.volume());
  const Json status =
      inspector_status(inspector->json(), volumes, latest_requests(ctx, *inspector, state), davit::now());
  metrics_.snapshot->set(key, std::move(volumes));
  try {
    ctx.save_status(*inspector, status);
  } catch (const davit::Error& error) {
    if (error.is_conflict() || ctx.cancelled()) throw;
    // The error is not rethrown, because the backoff of a failing reconcile would delay the next polls.
    ctx.warning("cannot update a PodDiskInspector's status", {{"error", error.what()}});
    if (!error.is_not_found() && state.event_throttle.is_due(resize_failure_reason, davit::now())) {
      ctx.warning_event(*inspector, resize_failure_reason, error.what());
    }
  }
}

// Returns the new `status.pvcScalingStatus`. It drops the entries of PVCs that are gone, and repairs the rest
// from the PVCs' last-resize annotations.
Json Reconciler::latest_requests(Context& ctx, const Object& inspector, const InspectorState& state) const {
  Json requests = inspector["status"]["pvcScalingStatus"];
  for (const auto& [name, entry] : inspector["status"]["pvcScalingStatus"].members()) {
    const auto slash = name.find('/');
    if (is_obsolete(ctx, caches_, {name.substr(0, slash), name.substr(slash + 1)}, entry))
      requests.erase(name);
  }
  for (const auto& [key, scaler] : state.pvcs) {
    const auto pvc = scaler.keeps_records() ? ctx.get(caches_.pvcs, key) : std::nullopt;
    const auto annotated = pvc ? record_from_annotation(pvc->json()) : std::nullopt;
    if (!annotated) continue;
    const Json& entry = requests[key.to_string()];
    const auto in_status = record_from_status(entry, pvc->json());
    // An entry that is still here but does not match the cached PVC is newer than the cache, so it is not
    // replaced.
    if (entry.is_null() || (in_status && in_status->requested_at <= annotated->requested_at))
      requests.set(key.to_string(), status_entry(*annotated, pvc->json()));
  }
  return requests;
}

}  // namespace pvcscaling
