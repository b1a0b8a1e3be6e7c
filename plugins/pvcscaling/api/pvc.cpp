#include "pvcscaling/api/pvc.hpp"

namespace pvcscaling {

Bytes capacity_of(const Json& pvc) {
  return parse_size(pvc["status"]["capacity"]["storage"]);
}

Bytes request_of(const Json& pvc) {
  return parse_size(pvc["spec"]["resources"]["requests"]["storage"]);
}

// As in Kubernetes, the deprecated beta annotation takes precedence over `spec.storageClassName`.
std::string_view storage_class_of(const Json& pvc) {
  return pvc["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].as_string(
      pvc["spec"]["storageClassName"].as_string());
}

}  // namespace pvcscaling
