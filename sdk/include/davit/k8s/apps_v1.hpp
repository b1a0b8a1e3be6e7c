// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/core_v1.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline apps_v1 {

using ::davit::detail::operator==;

struct ControllerRevision {
  ::davit::Json data{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::Value<::std::int64_t> revision{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"apps/v1", "ControllerRevision", "controllerrevisions", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ControllerRevision> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ControllerRevision> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("data", this->data);
    list_("metadata", this->metadata);
    list_("revision", this->revision);
  }
};

struct RollingUpdateDaemonSet {
  ::davit::IntOrString maxSurge{};
  ::davit::IntOrString maxUnavailable{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RollingUpdateDaemonSet> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RollingUpdateDaemonSet> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("maxSurge", this->maxSurge);
    list_("maxUnavailable", this->maxUnavailable);
  }
};

struct DaemonSetUpdateStrategy {
  ::davit::k8s::apps_v1::RollingUpdateDaemonSet rollingUpdate = ::davit::unset;
  ::davit::Enum<"OnDelete", "RollingUpdate"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DaemonSetUpdateStrategy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonSetUpdateStrategy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("rollingUpdate", this->rollingUpdate);
    list_("type", this->type);
  }
};

struct DaemonSetSpec {
  ::davit::Value<::std::int32_t> minReadySeconds{};
  ::davit::Value<::std::int32_t> revisionHistoryLimit{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;
  ::davit::k8s::apps_v1::DaemonSetUpdateStrategy updateStrategy = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DaemonSetSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonSetSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("minReadySeconds", this->minReadySeconds);
    list_("revisionHistoryLimit", this->revisionHistoryLimit);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("template", this->template_);
    list_("updateStrategy", this->updateStrategy);
  }
};

struct DaemonSetCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DaemonSetCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonSetCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct DaemonSetStatus {
  ::davit::Value<::std::int32_t> collisionCount{};
  ::std::vector<::davit::k8s::apps_v1::DaemonSetCondition> conditions{};
  ::davit::Value<::std::int32_t> currentNumberScheduled{};
  ::davit::Value<::std::int32_t> desiredNumberScheduled{};
  ::davit::Value<::std::int32_t> numberAvailable{};
  ::davit::Value<::std::int32_t> numberMisscheduled{};
  ::davit::Value<::std::int32_t> numberReady{};
  ::davit::Value<::std::int32_t> numberUnavailable{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Value<::std::int32_t> updatedNumberScheduled{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DaemonSetStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonSetStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("collisionCount", this->collisionCount);
    list_("conditions", this->conditions);
    list_("currentNumberScheduled", this->currentNumberScheduled);
    list_("desiredNumberScheduled", this->desiredNumberScheduled);
    list_("numberAvailable", this->numberAvailable);
    list_("numberMisscheduled", this->numberMisscheduled);
    list_("numberReady", this->numberReady);
    list_("numberUnavailable", this->numberUnavailable);
    list_("observedGeneration", this->observedGeneration);
    list_("updatedNumberScheduled", this->updatedNumberScheduled);
  }
};

struct DaemonSet {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::apps_v1::DaemonSetSpec spec = ::davit::unset;
  ::davit::k8s::apps_v1::DaemonSetStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"apps/v1", "DaemonSet", "daemonsets", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::apps_v1::DaemonSetSpec;
  using Status = ::davit::k8s::apps_v1::DaemonSetStatus;
  template <class Self_ = struct DaemonSet> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonSet> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct RollingUpdateDeployment {
  ::davit::IntOrString maxSurge{};
  ::davit::IntOrString maxUnavailable{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RollingUpdateDeployment> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RollingUpdateDeployment> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("maxSurge", this->maxSurge);
    list_("maxUnavailable", this->maxUnavailable);
  }
};

struct DeploymentStrategy {
  ::davit::k8s::apps_v1::RollingUpdateDeployment rollingUpdate = ::davit::unset;
  ::davit::Enum<"Recreate", "RollingUpdate"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DeploymentStrategy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DeploymentStrategy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("rollingUpdate", this->rollingUpdate);
    list_("type", this->type);
  }
};

struct DeploymentSpec {
  ::davit::Value<::std::int32_t> minReadySeconds{};
  ::davit::Value<bool> paused{};
  ::davit::Value<::std::int32_t> progressDeadlineSeconds{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::Value<::std::int32_t> revisionHistoryLimit{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::k8s::apps_v1::DeploymentStrategy strategy = ::davit::unset;
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DeploymentSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DeploymentSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("minReadySeconds", this->minReadySeconds);
    list_("paused", this->paused);
    list_("progressDeadlineSeconds", this->progressDeadlineSeconds);
    list_("replicas", this->replicas);
    list_("revisionHistoryLimit", this->revisionHistoryLimit);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("strategy", this->strategy);
    list_("template", this->template_);
  }
};

struct DeploymentCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::Value<::davit::Time> lastUpdateTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DeploymentCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DeploymentCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("lastUpdateTime", this->lastUpdateTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct DeploymentStatus {
  ::davit::Value<::std::int32_t> availableReplicas{};
  ::davit::Value<::std::int32_t> collisionCount{};
  ::std::vector<::davit::k8s::apps_v1::DeploymentCondition> conditions{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Value<::std::int32_t> readyReplicas{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::Value<::std::int32_t> terminatingReplicas{};
  ::davit::Value<::std::int32_t> unavailableReplicas{};
  ::davit::Value<::std::int32_t> updatedReplicas{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DeploymentStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DeploymentStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("availableReplicas", this->availableReplicas);
    list_("collisionCount", this->collisionCount);
    list_("conditions", this->conditions);
    list_("observedGeneration", this->observedGeneration);
    list_("readyReplicas", this->readyReplicas);
    list_("replicas", this->replicas);
    list_("terminatingReplicas", this->terminatingReplicas);
    list_("unavailableReplicas", this->unavailableReplicas);
    list_("updatedReplicas", this->updatedReplicas);
  }
};

struct Deployment {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::apps_v1::DeploymentSpec spec = ::davit::unset;
  ::davit::k8s::apps_v1::DeploymentStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"apps/v1", "Deployment", "deployments", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::apps_v1::DeploymentSpec;
  using Status = ::davit::k8s::apps_v1::DeploymentStatus;
  template <class Self_ = struct Deployment> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Deployment> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct ReplicaSetSpec {
  ::davit::Value<::std::int32_t> minReadySeconds{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicaSetSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicaSetSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("minReadySeconds", this->minReadySeconds);
    list_("replicas", this->replicas);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("template", this->template_);
  }
};

struct ReplicaSetCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicaSetCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicaSetCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct ReplicaSetStatus {
  ::davit::Value<::std::int32_t> availableReplicas{};
  ::std::vector<::davit::k8s::apps_v1::ReplicaSetCondition> conditions{};
  ::davit::Value<::std::int32_t> fullyLabeledReplicas{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Value<::std::int32_t> readyReplicas{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::Value<::std::int32_t> terminatingReplicas{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicaSetStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicaSetStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("availableReplicas", this->availableReplicas);
    list_("conditions", this->conditions);
    list_("fullyLabeledReplicas", this->fullyLabeledReplicas);
    list_("observedGeneration", this->observedGeneration);
    list_("readyReplicas", this->readyReplicas);
    list_("replicas", this->replicas);
    list_("terminatingReplicas", this->terminatingReplicas);
  }
};

struct ReplicaSet {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::apps_v1::ReplicaSetSpec spec = ::davit::unset;
  ::davit::k8s::apps_v1::ReplicaSetStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"apps/v1", "ReplicaSet", "replicasets", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::apps_v1::ReplicaSetSpec;
  using Status = ::davit::k8s::apps_v1::ReplicaSetStatus;
  template <class Self_ = struct ReplicaSet> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicaSet> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct StatefulSetOrdinals {
  ::davit::Value<::std::int32_t> start{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetOrdinals> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetOrdinals> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("start", this->start);
  }
};

struct StatefulSetPersistentVolumeClaimRetentionPolicy {
  ::davit::String whenDeleted{};
  ::davit::String whenScaled{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetPersistentVolumeClaimRetentionPolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetPersistentVolumeClaimRetentionPolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("whenDeleted", this->whenDeleted);
    list_("whenScaled", this->whenScaled);
  }
};

struct RollingUpdateStatefulSetStrategy {
  ::davit::IntOrString maxUnavailable{};
  ::davit::Value<::std::int32_t> partition{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RollingUpdateStatefulSetStrategy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RollingUpdateStatefulSetStrategy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("maxUnavailable", this->maxUnavailable);
    list_("partition", this->partition);
  }
};

struct StatefulSetUpdateStrategy {
  ::davit::k8s::apps_v1::RollingUpdateStatefulSetStrategy rollingUpdate = ::davit::unset;
  ::davit::Enum<"OnDelete", "RollingUpdate"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetUpdateStrategy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetUpdateStrategy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("rollingUpdate", this->rollingUpdate);
    list_("type", this->type);
  }
};

struct StatefulSetSpec {
  ::davit::Value<::std::int32_t> minReadySeconds{};
  ::davit::k8s::apps_v1::StatefulSetOrdinals ordinals = ::davit::unset;
  ::davit::k8s::apps_v1::StatefulSetPersistentVolumeClaimRetentionPolicy persistentVolumeClaimRetentionPolicy = ::davit::unset;
  ::davit::Enum<"OrderedReady", "Parallel"> podManagementPolicy{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::Value<::std::int32_t> revisionHistoryLimit{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::String serviceName{};
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;
  ::davit::k8s::apps_v1::StatefulSetUpdateStrategy updateStrategy = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::PersistentVolumeClaim> volumeClaimTemplates{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("minReadySeconds", this->minReadySeconds);
    list_("ordinals", this->ordinals);
    list_("persistentVolumeClaimRetentionPolicy", this->persistentVolumeClaimRetentionPolicy);
    list_("podManagementPolicy", this->podManagementPolicy);
    list_("replicas", this->replicas);
    list_("revisionHistoryLimit", this->revisionHistoryLimit);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("serviceName", this->serviceName);
    list_("template", this->template_);
    list_("updateStrategy", this->updateStrategy);
    list_("volumeClaimTemplates", this->volumeClaimTemplates, ::davit::detail::atomic);
  }
};

struct StatefulSetCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct StatefulSetStatus {
  ::davit::Value<::std::int32_t> availableReplicas{};
  ::davit::Value<::std::int32_t> collisionCount{};
  ::std::vector<::davit::k8s::apps_v1::StatefulSetCondition> conditions{};
  ::davit::Value<::std::int32_t> currentReplicas{};
  ::davit::String currentRevision{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Value<::std::int32_t> readyReplicas{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::String updateRevision{};
  ::davit::Value<::std::int32_t> updatedReplicas{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StatefulSetStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSetStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("availableReplicas", this->availableReplicas);
    list_("collisionCount", this->collisionCount);
    list_("conditions", this->conditions);
    list_("currentReplicas", this->currentReplicas);
    list_("currentRevision", this->currentRevision);
    list_("observedGeneration", this->observedGeneration);
    list_("readyReplicas", this->readyReplicas);
    list_("replicas", this->replicas);
    list_("updateRevision", this->updateRevision);
    list_("updatedReplicas", this->updatedReplicas);
  }
};

struct StatefulSet {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::apps_v1::StatefulSetSpec spec = ::davit::unset;
  ::davit::k8s::apps_v1::StatefulSetStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"apps/v1", "StatefulSet", "statefulsets", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::apps_v1::StatefulSetSpec;
  using Status = ::davit::k8s::apps_v1::StatefulSetStatus;
  template <class Self_ = struct StatefulSet> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StatefulSet> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

}

// NOLINTEND
