// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline policy_v1 {

using ::davit::detail::operator==;

struct PodDisruptionBudgetSpec {
  ::davit::IntOrString maxUnavailable{};
  ::davit::IntOrString minAvailable{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::Enum<"AlwaysAllow", "IfHealthyBudget"> unhealthyPodEvictionPolicy{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodDisruptionBudgetSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodDisruptionBudgetSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("maxUnavailable", this->maxUnavailable);
    list_("minAvailable", this->minAvailable);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("unhealthyPodEvictionPolicy", this->unhealthyPodEvictionPolicy);
  }
};

struct PodDisruptionBudgetStatus {
  ::std::vector<::davit::k8s::meta_v1::Condition> conditions{};
  ::davit::Value<::std::int32_t> currentHealthy{};
  ::davit::Value<::std::int32_t> desiredHealthy{};
  ::davit::Map<::davit::Value<::davit::Time>> disruptedPods{};
  ::davit::Value<::std::int32_t> disruptionsAllowed{};
  ::davit::Value<::std::int32_t> expectedPods{};
  ::davit::Value<::std::int64_t> observedGeneration{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodDisruptionBudgetStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodDisruptionBudgetStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("currentHealthy", this->currentHealthy);
    list_("desiredHealthy", this->desiredHealthy);
    list_("disruptedPods", this->disruptedPods);
    list_("disruptionsAllowed", this->disruptionsAllowed);
    list_("expectedPods", this->expectedPods);
    list_("observedGeneration", this->observedGeneration);
  }
};

struct PodDisruptionBudget {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::policy_v1::PodDisruptionBudgetSpec spec = ::davit::unset;
  ::davit::k8s::policy_v1::PodDisruptionBudgetStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::policy_v1::PodDisruptionBudgetSpec;
  using Status = ::davit::k8s::policy_v1::PodDisruptionBudgetStatus;
  template <class Self_ = struct PodDisruptionBudget> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodDisruptionBudget> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

}

// NOLINTEND
