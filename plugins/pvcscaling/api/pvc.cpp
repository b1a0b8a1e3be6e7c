#include "pvcscaling/api/pvc.hpp"

namespace pvcscaling {

Bytes capacity_of(const Json& claim) {
  return size_of(claim["status"]["capacity"]["storage"]);
}

Bytes request_of(const Json& claim) {
  return size_of(claim["spec"]["resources"]["requests"]["storage"]);
}

// Kubernetes still lets the old annotation win over the field.
std::string_view storage_class_of(const Json& claim) {
  return claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].as_string(
      claim["spec"]["storageClassName"].as_string());
}

}  // namespace pvcscaling
