#include "pvcscaling/usage/selected_pvcs.hpp"

#include "pvcscaling/webhook/injection.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/pod.hpp>
#include <davit/selector.hpp>

#include <algorithm>
#include <tuple>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;

bool contains_text(const Object& object, std::string_view text) {
  return object.text().find(text) != std::string_view::npos;
}

// Returns whether the Pod's PVCs are to be polled. A Pod that has the sidecar must once have opted in, so it
// stays enabled if its `enabled` annotation is removed.
bool is_enabled(const Json& pod) {
  return !davit::has_finished(pod) &&
         (is_opted_in(pod) ||
          (davit::trim(autoscaler_annotation(pod, "enabled")).empty() && has_sidecar(pod)));
}

// Returns the distinct names of the Pod's PVCs. Only a kubelet measures the PVC of a generic ephemeral
// volume, so callers that scrape sidecars leave `with_ephemeral` false.
std::vector<std::string> pvc_names(const Json& pod, bool with_ephemeral,
                                   std::size_t max_count = max_pvcs_per_pod) {
  std::vector<std::string> names;
  for (const Json& volume : pod["spec"]["volumes"].items()) {
    std::string name(volume["persistentVolumeClaim"]["claimName"].as_string());
    if (with_ephemeral && volume["ephemeral"].is_object()) {
      name = davit::concat(pod["metadata"]["name"].as_string(), "-", volume["name"].as_string());
    }
    // Invalid names are skipped. The API server accepts any string as a claimName, and a long one would make
    // the inspector's status too large.
    if (davit::is_dns_subdomain(name) && std::ranges::count(names, name) == 0)
      names.push_back(std::move(name));
    if (names.size() == max_count) break;
  }
  return names;
}

/// Returns a key that sorts Pods or inspectors oldest first, with ties broken by namespace and name.
std::tuple<std::string, Key> creation_order(const Json& object) {
  const Json& metadata = object["metadata"];
  return {std::string(metadata["creationTimestamp"].as_string()),
          {std::string(metadata["namespace"].as_string()), std::string(metadata["name"].as_string())}};
}

// Returns the Pods for which `is_included` is true, oldest first.
std::vector<std::shared_ptr<const MountingPod>> to_mounting_pods(const std::vector<Object>& pods,
                                                                 bool (*is_included)(const Json&),
                                                                 bool with_ephemeral) {
  std::map<std::tuple<std::string, Key>, std::shared_ptr<const MountingPod>> by_creation;
  for (const Object& pod : pods) {
    const Json json = parse_uncached(pod);
    if (!is_included(json)) continue;
    MountingPod mounting_pod{.pod = pod,
                             .ip = std::string(json["status"]["podIP"].as_string()),
                             .node = std::string(json["spec"]["nodeName"].as_string()),
                             .has_sidecar = has_sidecar(json),
                             .pvcs = pvc_names(json, with_ephemeral, max_pvcs_per_pod + 1)};
    mounting_pod.has_too_many_pvcs = mounting_pod.pvcs.size() > max_pvcs_per_pod;
    if (mounting_pod.has_too_many_pvcs) mounting_pod.pvcs.pop_back();
    by_creation.emplace(creation_order(json), std::make_shared<const MountingPod>(std::move(mounting_pod)));
  }
  std::vector<std::shared_ptr<const MountingPod>> mounting_pods;
  mounting_pods.reserve(by_creation.size());
  for (auto& [order, mounting_pod] : by_creation) mounting_pods.push_back(std::move(mounting_pod));
  return mounting_pods;
}

// Returns the inspectors that are older than `inspector`, have `spec.pvcScaling` and are not being deleted,
// oldest first.
std::vector<Object> older_inspectors(const Object& inspector, std::vector<Object> inspectors) {
  std::erase_if(inspectors, [&](const Object& other) {
    return other.deleting() || other["spec"]["pvcScaling"].is_null() ||
           creation_order(other.json()) >= creation_order(inspector.json());
  });
  std::ranges::sort(inspectors, {}, [](const Object& candidate) { return creation_order(candidate.json()); });
  return inspectors;
}

std::string first_selecting_inspector(const Context& ctx, const Caches& caches, const Key& key,
                                      const std::vector<Object>& inspectors) {
  if (inspectors.empty()) return {};
  std::vector<Json> pods;
  for (const Object& pod : ctx.lookup(caches.pods_by_pvc, key.to_string()))
    pods.push_back(parse_uncached(pod));
  const auto pvc = ctx.get(caches.pvcs, key);
  for (const Object& candidate : inspectors) {
    const auto names_candidate = [&](const Json& pod) {
      return named_inspector(pod) == candidate.key() && is_enabled(pod) &&
             std::ranges::count(pvc_names(pod, reads_from_kubelet(candidate.json())), key.name) > 0;
    };
    if (std::ranges::any_of(pods, names_candidate) || (pvc && selector_matches(candidate, *pvc)))
      return candidate.key().to_string();
  }
  return {};
}

}  // namespace

Json parse_uncached(const Object& object) {
  return Json::parse(object.text());
}

SelectedPvcs select_pvcs(const Context& ctx, const Caches& caches, const Object& inspector) {
  SelectedPvcs selected_pvcs;
  if (inspector["spec"]["pvcScaling"].is_null()) return selected_pvcs;

  const bool from_kubelet = reads_from_kubelet(inspector.json());
  for (const auto& mounting_pod : to_mounting_pods(
           ctx.lookup(caches.pods_by_inspector, inspector.key().to_string()), is_enabled, from_kubelet)) {
    for (const std::string& name : mounting_pod->pvcs)
      selected_pvcs[{std::string(mounting_pod->pod.ns()), name}].mounting_pods.push_back(mounting_pod);
  }
  for (const Object& pvc : from_kubelet ? ctx.list(caches.pvcs, inspector.ns()) : std::vector<Object>()) {
    if (!selector_matches(inspector, pvc)) continue;
    SelectedPvc& selected = selected_pvcs[pvc.key()];
    selected.matched_by_selector = true;
    selected.mounting_pods = to_mounting_pods(
        ctx.lookup(caches.pods_by_pvc, pvc.key().to_string()),
        [](const Json& pod) { return !davit::has_finished(pod); }, true);
  }

  const std::vector<Object> inspectors = older_inspectors(inspector, ctx.list(caches.inspectors));
  for (auto& [key, selected] : selected_pvcs)
    selected.conflicting_inspector = first_selecting_inspector(ctx, caches, key, inspectors);
  return selected_pvcs;
}

bool selector_matches(const Object& inspector, const Object& pvc) {
  if (!reads_from_kubelet(inspector.json()) || inspector.ns() != pvc.ns()) return false;
  try {
    return davit::Selector::from_json(inspector["spec"]["claimSelector"])
        .matches(davit::Selector::Lookup([&](std::string_view key) { return pvc.label(key); }));
  } catch (const davit::Error&) {
    return false;  // The inspector's Ready condition reports the invalid value.
  }
}

std::string find_conflicting_inspector(const Context& ctx, const Caches& caches, const Object& inspector,
                                       const Key& pvc, std::vector<Object> others) {
  return first_selecting_inspector(ctx, caches, pvc, older_inspectors(inspector, std::move(others)));
}

bool is_same_spec(const std::optional<Object>& current, const Object& seen) {
  return current && !current->deleting() && current->uid() == seen.uid() &&
         current->generation() == seen.generation();
}

std::vector<Key> inspectors_of(const Object& pod) {
  const auto named =
      contains_text(pod, annotation_prefix) ? named_inspector(parse_uncached(pod)) : std::nullopt;
  return named ? std::vector{*named} : std::vector<Key>();
}

std::vector<Key> pvcs_of(const Object& pod) {
  std::vector<Key> keys;
  if (!contains_text(pod, "\"persistentVolumeClaim\"") && !contains_text(pod, "\"ephemeral\"")) return keys;
  for (std::string& name : pvc_names(parse_uncached(pod), true))
    keys.push_back({std::string(pod.ns()), std::move(name)});
  return keys;
}

}  // namespace pvcscaling
