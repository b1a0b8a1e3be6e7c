// The kind, annotations and fixed names of the PodDiskInspector API. The code calls a PodDiskInspector an
// inspector.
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
/// The plugin manages only this many PVCs of one Pod, so that no Pod can exhaust the host's memory or CPU
/// time.
inline constexpr std::size_t max_pvcs_per_pod = 256;
/// The source Kubelet needs an optional ClusterRole, whose name is the host's name followed by this suffix.
inline constexpr std::string_view kubelet_role = "kubelet-stats";

/// The reason of the Warning Event for an invalid `increaseQuantity`, or for a failed write to a PVC or to
/// the inspector's status.
inline constexpr std::string_view resize_failure_reason = "PVCAutoScaleResize";

inline constexpr std::string_view annotation_prefix = "pvc-autoscaler-operator.kubernetes.io/";

inline std::string annotation_key(std::string_view name) {
  return davit::concat(annotation_prefix, name);
}

/// Returns the value of the annotation `annotation_prefix` + `name`. Callers treat an empty value as absent.
inline std::string_view autoscaler_annotation(const Json& object, std::string_view name) {
  return annotation(object, annotation_key(name));
}

inline bool is_opted_in(const Json& pod) {
  return davit::lower_case(davit::trim(autoscaler_annotation(pod, "enabled"))) == "true";
}

/// Returns the inspector that the Pod's annotations name, if they give both its name and its namespace.
inline std::optional<davit::Key> named_inspector(const Json& pod) {
  const davit::Key key{std::string(davit::trim(autoscaler_annotation(pod, "operator-namespace"))),
                       std::string(davit::trim(autoscaler_annotation(pod, "operator-name")))};
  return key.ns.empty() || key.name.empty() ? std::nullopt : std::optional(key);
}

inline bool reads_from_kubelet(const Json& inspector) {
  return inspector["spec"]["source"] == "Kubelet";
}

}  // namespace pvcscaling
