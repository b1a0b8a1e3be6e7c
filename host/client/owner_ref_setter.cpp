#include "client/owner_ref_setter.hpp"

#include "api/identity.hpp"
#include "client/named_object.hpp"

#include <davit/patch.hpp>

namespace davit::client {

void OwnerRefSetter::mark(Json& object, const os::CancelScope& scope) const {
  Json& metadata = object.edit("metadata");
  metadata.set("labels", apply_merge_patch(metadata["labels"], api::host_labels(host_)));
  if (!by_roles_ || !metadata["ownerReferences"].empty()) return;

  const std::string ns(metadata["namespace"].as_string());
  const api::Resource roles{"rbac.authorization.k8s.io", "v1", ns.empty() ? "ClusterRole" : "Role",
                            ns.empty() ? "clusterroles" : "roles", !ns.empty()};
  const Json role = Json::parse(NamedObject(client_, roles, ns, host_).send({}, scope));
  metadata.edit("ownerReferences")
      .push({{"apiVersion", roles.api_version()},
             {"kind", roles.kind},
             {"name", host_},
             {"uid", role["metadata"]["uid"]}});
}

}  // namespace davit::client
