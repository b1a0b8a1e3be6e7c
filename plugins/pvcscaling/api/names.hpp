// The kind, annotations and fixed names of the PodDiskInspector API.
#pragma once

#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace pvcscaling {

using davit::Json;

inline constexpr davit::Kind inspector_kind{"autoscaler.allthatjazzleo/v1alpha1", "PodDiskInspector",
                                            "poddiskinspectors"};

inline constexpr std::string_view sidecar_name = "diskhealthcheck";
inline constexpr int sidecar_port = 1251;
/// Only this many PVCs of one Pod are looked after, so that no Pod can use up the host's memory or time.
inline constexpr std::size_t max_pvcs_per_pod = 256;
/// The optional ClusterRole that the source Kubelet needs is named after the host and this.
inline constexpr std::string_view kubelet_role = "kubelet-stats";

/// The reason of the event for an invalid increase, or for a write that failed.
inline constexpr std::string_view resize_failure_reason = "PVCAutoScaleResize";

inline constexpr std::string_view annotation_prefix = "pvc-autoscaler-operator.kubernetes.io/";

inline std::string annotation_key(std::string_view name) {
  return davit::concat(annotation_prefix, name);
}

/// The value of one of the API's annotations on an object. An empty one counts as absent.
inline std::string_view autoscaler_annotation(const Json& object, std::string_view name) {
  return annotation(object, annotation_key(name));
}

inline bool is_opted_in(const Json& pod) {
  return davit::lower_case(davit::trim(autoscaler_annotation(pod, "enabled"))) == "true";
}

/// The inspector that a Pod names, if it gives both a name and a namespace.
inline std::optional<davit::Key> named_inspector(const Json& pod) {
  const davit::Key key{std::string(davit::trim(autoscaler_annotation(pod, "operator-namespace"))),
                       std::string(davit::trim(autoscaler_annotation(pod, "operator-name")))};
  return key.ns.empty() || key.name.empty() ? std::nullopt : std::optional(key);
}

inline bool reads_from_kubelet(const Json& inspector) {
  return inspector["spec"]["source"] == "Kubelet";
}

}  // namespace pvcscaling
