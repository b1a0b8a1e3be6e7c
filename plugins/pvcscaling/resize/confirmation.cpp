#include "pvcscaling/resize/confirmation.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/pod.hpp>

#include <algorithm>
#include <set>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Context;
using davit::Key;
using davit::Object;

Json autoscaler_annotations(const Json& pod) {
  Json own;
  for (const auto& [key, value] : pod["metadata"]["annotations"].members()) {
    if (key.starts_with(annotation_prefix)) own.set(key, value);
  }
  return own;
}

// A Pod's resourceVersion changes too often to be compared, so this compares only the fields that affect a
// resize.
bool is_same_pod(const Json& current, const Json& seen) {
  return current["metadata"]["uid"] == seen["metadata"]["uid"] && !davit::has_finished(current) &&
         current["status"]["podIP"] == seen["status"]["podIP"] &&
         autoscaler_annotations(current) == autoscaler_annotations(seen);
}

bool is_watched(const Context& ctx, const Caches& caches, const Key& inspector) {
  if (!davit::is_dns_label(inspector.ns) || !davit::is_dns_subdomain(inspector.name)) return false;
  try {
    static_cast<void>(ctx.get(caches.inspectors, inspector));
    return true;
  } catch (const davit::Error& error) {
    if (error.code() == davit::Code::NotSynced) throw;
    return false;
  }
}

// Reads from the API server every inspector that could select the PVC: all of those in the PVC's namespace,
// and those in other namespaces that its Pods name.
std::vector<Object> fetch_inspectors(Context& ctx, const Caches& caches, const ResizeBasis& basis) {
  std::set<Key> named{basis.inspector.key()};
  for (const Object& pod : ctx.lookup(caches.pods_by_pvc, basis.pvc.key().to_string())) {
    for (Key& key : inspectors_of(pod)) named.insert(std::move(key));
  }
  std::vector<Object> inspectors = ctx.fetch_all(inspector_kind, {.ns = basis.pvc.ns()});
  for (const Key& key : named) {
    if (key.ns == basis.pvc.ns() || !is_watched(ctx, caches, key)) continue;
    if (auto inspector = ctx.fetch(inspector_kind, key)) inspectors.push_back(std::move(*inspector));
  }
  return inspectors;
}

std::string change_in_inspectors(Context& ctx, const Caches& caches, const ResizeBasis& basis) {
  const std::vector<Object> inspectors = fetch_inspectors(ctx, caches, basis);
  const auto own = std::ranges::find(inspectors, basis.inspector.uid(), &Object::uid);
  // The status entry is compared too, because a cooldown that pvc-autoscaler-operator began is recorded only
  // there.
  const auto request_in = [&](const Object& inspector) {
    return inspector["status"]["pvcScalingStatus"][basis.pvc.key().to_string()];
  };
  if (own == inspectors.end() || !is_same_spec(*own, basis.inspector) ||
      request_in(*own) != request_in(basis.inspector)) {
    return "the inspector has just changed";
  }
  const std::string conflicting_inspector =
      find_conflicting_inspector(ctx, caches, *own, basis.pvc.key(), inspectors);
  return conflicting_inspector.empty()
             ? ""
             : concat("the older inspector ", conflicting_inspector, " has just selected the PVC");
}

// Checks two Pods against the API server. One is the oldest Pod, whose annotations override the policy. The
// other is the Pod that reported the stats, which may have been deleted and its IP address reused.
std::string change_in_pods(Context& ctx, const ResizeBasis& basis) {
  for (const auto& mounting_pod : basis.selected.mounting_pods) {
    const bool reported_stats = !mounting_pod->ip.empty() && mounting_pod->ip == basis.stats.pod_ip;
    if (mounting_pod != basis.selected.mounting_pods.front() && !reported_stats) continue;
    const auto current = ctx.fetch(davit::kinds::pod, mounting_pod->pod.key());
    if (!is_same_pod(json_of(current), parse_uncached(mounting_pod->pod)))
      return concat("Pod ", mounting_pod->pod.name(), " has just changed");
  }
  return {};
}

}  // namespace

std::string why_unconfirmed(Context& ctx, const Caches& caches, const ResizeBasis& basis) {
  if (basis.selected.matched_by_selector && !selector_matches(basis.inspector, basis.pvc))
    return "the PVC no longer matches the claimSelector";
  try {
    const std::string change = change_in_inspectors(ctx, caches, basis);
    return change.empty() ? change_in_pods(ctx, basis) : change;
  } catch (const davit::Error& error) {
    if (ctx.cancelled()) throw;
    return concat("the PVC's inspector and Pods cannot be read: ", davit::truncate(error.what(), 400));
  }
}

}  // namespace pvcscaling
