#include "plan/builtin_kinds.hpp"

#include <davit/kind.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

// Each of these three is a list of words, separated by spaces.

constexpr std::string_view builtin_groups =
    "admissionregistration.k8s.io apiextensions.k8s.io apiregistration.k8s.io apps authentication.k8s.io "
    "authorization.k8s.io autoscaling batch certificates.k8s.io coordination.k8s.io discovery.k8s.io "
    "events.k8s.io flowcontrol.apiserver.k8s.io networking.k8s.io node.k8s.io policy "
    "rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io storage.k8s.io";

constexpr std::string_view cluster_scoped_kinds =
    "APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ComponentStatus "
    "CustomResourceDefinition DeviceClass FlowSchema IPAddress IngressClass MutatingWebhookConfiguration "
    "Namespace Node PersistentVolume PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass "
    "SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass "
    "SubjectAccessReview TokenReview ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding "
    "ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass";

constexpr std::string_view kinds_with_status =
    "APIService CertificateSigningRequest CronJob CustomResourceDefinition DaemonSet Deployment FlowSchema "
    "HorizontalPodAutoscaler Ingress Job Namespace Node PersistentVolume PersistentVolumeClaim Pod "
    "PodDisruptionBudget PriorityLevelConfiguration ReplicaSet ReplicationController ResourceClaim "
    "ResourceQuota Service ServiceCIDR StatefulSet ValidatingAdmissionPolicy VolumeAttachment";

bool has_word(std::string_view words, std::string_view word) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

std::string plural_of(std::string_view kind) {
  std::string name = lower_case(kind);
  if (name == "endpoints") return name;
  if (name.ends_with('s') || name.ends_with('x')) return name + "es";
  if (name.ends_with('y') && !name.ends_with("ay") && !name.ends_with("ey"))
    return name.replace(name.size() - 1, 1, "ies");
  return name + 's';
}

}  // namespace

bool is_builtin_group(std::string_view group) {
  return group.empty() || has_word(builtin_groups, group);
}

api::Resource guess_resource(std::string_view api_version, std::string_view kind) {
  const bool builtin = is_builtin_group(group_of(api_version));
  return {.group = std::string(group_of(api_version)),
          .version = std::string(version_of(api_version)),
          .kind = std::string(kind),
          .plural = plural_of(kind),
          .namespaced = !builtin || !has_word(cluster_scoped_kinds, kind),
          .has_status = builtin && has_word(kinds_with_status, kind)};
}

}  // namespace davit::plan
