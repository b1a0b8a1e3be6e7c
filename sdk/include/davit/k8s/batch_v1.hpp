// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/core_v1.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline batch_v1 {

using ::davit::detail::operator==;

struct PodFailurePolicyOnExitCodesRequirement {
  ::davit::String containerName{};
  ::davit::Enum<"In", "NotIn"> operator_{};
  ::std::vector<::davit::Value<::std::int32_t>> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodFailurePolicyOnExitCodesRequirement> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodFailurePolicyOnExitCodesRequirement> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerName", this->containerName);
    list_("operator", this->operator_);
    list_("values", this->values);
  }
};

struct PodFailurePolicyOnPodConditionsPattern {
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodFailurePolicyOnPodConditionsPattern> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodFailurePolicyOnPodConditionsPattern> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct PodFailurePolicyRule {
  ::davit::Enum<"Count", "FailIndex", "FailJob", "Ignore"> action{};
  ::davit::k8s::batch_v1::PodFailurePolicyOnExitCodesRequirement onExitCodes = ::davit::unset;
  ::std::vector<::davit::k8s::batch_v1::PodFailurePolicyOnPodConditionsPattern> onPodConditions{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodFailurePolicyRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodFailurePolicyRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("action", this->action);
    list_("onExitCodes", this->onExitCodes);
    list_("onPodConditions", this->onPodConditions, ::davit::detail::atomic);
  }
};

struct PodFailurePolicy {
  ::std::vector<::davit::k8s::batch_v1::PodFailurePolicyRule> rules{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodFailurePolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodFailurePolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("rules", this->rules, ::davit::detail::atomic);
  }
};

struct SuccessPolicyRule {
  ::davit::Value<::std::int32_t> succeededCount{};
  ::davit::String succeededIndexes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SuccessPolicyRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SuccessPolicyRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("succeededCount", this->succeededCount);
    list_("succeededIndexes", this->succeededIndexes);
  }
};

struct SuccessPolicy {
  ::std::vector<::davit::k8s::batch_v1::SuccessPolicyRule> rules{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SuccessPolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SuccessPolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("rules", this->rules, ::davit::detail::atomic);
  }
};

struct JobSpec {
  ::davit::Value<::std::int64_t> activeDeadlineSeconds{};
  ::davit::Value<::std::int32_t> backoffLimit{};
  ::davit::Value<::std::int32_t> backoffLimitPerIndex{};
  ::davit::Enum<"Indexed", "NonIndexed"> completionMode{};
  ::davit::Value<::std::int32_t> completions{};
  ::davit::String managedBy{};
  ::davit::Value<bool> manualSelector{};
  ::davit::Value<::std::int32_t> maxFailedIndexes{};
  ::davit::Value<::std::int32_t> parallelism{};
  ::davit::k8s::batch_v1::PodFailurePolicy podFailurePolicy = ::davit::unset;
  ::davit::Enum<"Failed", "TerminatingOrFailed"> podReplacementPolicy{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::k8s::batch_v1::SuccessPolicy successPolicy = ::davit::unset;
  ::davit::Value<bool> suspend{};
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;
  ::davit::Value<::std::int32_t> ttlSecondsAfterFinished{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct JobSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct JobSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("activeDeadlineSeconds", this->activeDeadlineSeconds);
    list_("backoffLimit", this->backoffLimit);
    list_("backoffLimitPerIndex", this->backoffLimitPerIndex);
    list_("completionMode", this->completionMode);
    list_("completions", this->completions);
    list_("managedBy", this->managedBy);
    list_("manualSelector", this->manualSelector);
    list_("maxFailedIndexes", this->maxFailedIndexes);
    list_("parallelism", this->parallelism);
    list_("podFailurePolicy", this->podFailurePolicy);
    list_("podReplacementPolicy", this->podReplacementPolicy);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("successPolicy", this->successPolicy);
    list_("suspend", this->suspend);
    list_("template", this->template_);
    list_("ttlSecondsAfterFinished", this->ttlSecondsAfterFinished);
  }
};

struct JobTemplateSpec {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::batch_v1::JobSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct JobTemplateSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct JobTemplateSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct CronJobSpec {
  ::davit::Enum<"Allow", "Forbid", "Replace"> concurrencyPolicy{};
  ::davit::Value<::std::int32_t> failedJobsHistoryLimit{};
  ::davit::k8s::batch_v1::JobTemplateSpec jobTemplate = ::davit::unset;
  ::davit::String schedule{};
  ::davit::Value<::std::int64_t> startingDeadlineSeconds{};
  ::davit::Value<::std::int32_t> successfulJobsHistoryLimit{};
  ::davit::Value<bool> suspend{};
  ::davit::String timeZone{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CronJobSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CronJobSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("concurrencyPolicy", this->concurrencyPolicy);
    list_("failedJobsHistoryLimit", this->failedJobsHistoryLimit);
    list_("jobTemplate", this->jobTemplate);
    list_("schedule", this->schedule);
    list_("startingDeadlineSeconds", this->startingDeadlineSeconds);
    list_("successfulJobsHistoryLimit", this->successfulJobsHistoryLimit);
    list_("suspend", this->suspend);
    list_("timeZone", this->timeZone);
  }
};

struct CronJobStatus {
  ::std::vector<::davit::k8s::core_v1::ObjectReference> active{};
  ::davit::Value<::davit::Time> lastScheduleTime{};
  ::davit::Value<::davit::Time> lastSuccessfulTime{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CronJobStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CronJobStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("active", this->active, ::davit::detail::atomic);
    list_("lastScheduleTime", this->lastScheduleTime);
    list_("lastSuccessfulTime", this->lastSuccessfulTime);
  }
};

struct CronJob {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::batch_v1::CronJobSpec spec = ::davit::unset;
  ::davit::k8s::batch_v1::CronJobStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"batch/v1", "CronJob", "cronjobs", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::batch_v1::CronJobSpec;
  using Status = ::davit::k8s::batch_v1::CronJobStatus;
  template <class Self_ = struct CronJob> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CronJob> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct JobCondition {
  ::davit::Value<::davit::Time> lastProbeTime{};
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct JobCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct JobCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastProbeTime", this->lastProbeTime);
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct UncountedTerminatedPods {
  ::std::vector<::std::string> failed{};
  ::std::vector<::std::string> succeeded{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct UncountedTerminatedPods> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct UncountedTerminatedPods> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("failed", this->failed);
    list_("succeeded", this->succeeded);
  }
};

struct JobStatus {
  ::davit::Value<::std::int32_t> active{};
  ::davit::String completedIndexes{};
  ::davit::Value<::davit::Time> completionTime{};
  ::std::vector<::davit::k8s::batch_v1::JobCondition> conditions{};
  ::davit::Value<::std::int32_t> failed{};
  ::davit::String failedIndexes{};
  ::davit::Value<::std::int32_t> ready{};
  ::davit::Value<::davit::Time> startTime{};
  ::davit::Value<::std::int32_t> succeeded{};
  ::davit::Value<::std::int32_t> terminating{};
  ::davit::k8s::batch_v1::UncountedTerminatedPods uncountedTerminatedPods = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct JobStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct JobStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("active", this->active);
    list_("completedIndexes", this->completedIndexes);
    list_("completionTime", this->completionTime);
    list_("conditions", this->conditions, ::davit::detail::atomic);
    list_("failed", this->failed);
    list_("failedIndexes", this->failedIndexes);
    list_("ready", this->ready);
    list_("startTime", this->startTime);
    list_("succeeded", this->succeeded);
    list_("terminating", this->terminating);
    list_("uncountedTerminatedPods", this->uncountedTerminatedPods);
  }
};

struct Job {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::batch_v1::JobSpec spec = ::davit::unset;
  ::davit::k8s::batch_v1::JobStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"batch/v1", "Job", "jobs", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::batch_v1::JobSpec;
  using Status = ::davit::k8s::batch_v1::JobStatus;
  template <class Self_ = struct Job> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Job> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

}

// NOLINTEND
