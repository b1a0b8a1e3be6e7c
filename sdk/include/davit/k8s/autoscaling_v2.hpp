// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline autoscaling_v2 {

using ::davit::detail::operator==;

struct HPAScalingPolicy {
  ::davit::Value<::std::int32_t> periodSeconds{};
  ::davit::String type{};
  ::davit::Value<::std::int32_t> value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HPAScalingPolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HPAScalingPolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("periodSeconds", this->periodSeconds);
    list_("type", this->type);
    list_("value", this->value);
  }
};

struct HPAScalingRules {
  ::std::vector<::davit::k8s::autoscaling_v2::HPAScalingPolicy> policies{};
  ::davit::String selectPolicy{};
  ::davit::Value<::std::int32_t> stabilizationWindowSeconds{};
  ::davit::Value<::davit::Quantity> tolerance{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HPAScalingRules> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HPAScalingRules> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("policies", this->policies, ::davit::detail::atomic);
    list_("selectPolicy", this->selectPolicy);
    list_("stabilizationWindowSeconds", this->stabilizationWindowSeconds);
    list_("tolerance", this->tolerance);
  }
};

struct HorizontalPodAutoscalerBehavior {
  ::davit::k8s::autoscaling_v2::HPAScalingRules scaleDown = ::davit::unset;
  ::davit::k8s::autoscaling_v2::HPAScalingRules scaleUp = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HorizontalPodAutoscalerBehavior> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HorizontalPodAutoscalerBehavior> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("scaleDown", this->scaleDown);
    list_("scaleUp", this->scaleUp);
  }
};

struct MetricTarget {
  ::davit::Value<::std::int32_t> averageUtilization{};
  ::davit::Value<::davit::Quantity> averageValue{};
  ::davit::String type{};
  ::davit::Value<::davit::Quantity> value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct MetricTarget> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct MetricTarget> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("averageUtilization", this->averageUtilization);
    list_("averageValue", this->averageValue);
    list_("type", this->type);
    list_("value", this->value);
  }
};

struct ContainerResourceMetricSource {
  ::davit::String container{};
  ::davit::String name{};
  ::davit::k8s::autoscaling_v2::MetricTarget target = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerResourceMetricSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerResourceMetricSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("container", this->container);
    list_("name", this->name);
    list_("target", this->target);
  }
};

struct MetricIdentifier {
  ::davit::String name{};
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct MetricIdentifier> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct MetricIdentifier> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("selector", this->selector, ::davit::detail::atomic);
  }
};

struct ExternalMetricSource {
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricTarget target = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ExternalMetricSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ExternalMetricSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metric", this->metric);
    list_("target", this->target);
  }
};

struct CrossVersionObjectReference {
  ::davit::String apiVersion{};
  ::davit::String kind{};
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CrossVersionObjectReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CrossVersionObjectReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiVersion", this->apiVersion);
    list_("kind", this->kind);
    list_("name", this->name);
  }
};

struct ObjectMetricSource {
  ::davit::k8s::autoscaling_v2::CrossVersionObjectReference describedObject = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricTarget target = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ObjectMetricSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ObjectMetricSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("describedObject", this->describedObject);
    list_("metric", this->metric);
    list_("target", this->target);
  }
};

struct PodsMetricSource {
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricTarget target = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodsMetricSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodsMetricSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metric", this->metric);
    list_("target", this->target);
  }
};

struct ResourceMetricSource {
  ::davit::String name{};
  ::davit::k8s::autoscaling_v2::MetricTarget target = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceMetricSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceMetricSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("target", this->target);
  }
};

struct MetricSpec {
  ::davit::k8s::autoscaling_v2::ContainerResourceMetricSource containerResource = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ExternalMetricSource external = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ObjectMetricSource object = ::davit::unset;
  ::davit::k8s::autoscaling_v2::PodsMetricSource pods = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ResourceMetricSource resource = ::davit::unset;
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct MetricSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct MetricSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerResource", this->containerResource);
    list_("external", this->external);
    list_("object", this->object);
    list_("pods", this->pods);
    list_("resource", this->resource);
    list_("type", this->type);
  }
};

struct HorizontalPodAutoscalerSpec {
  ::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerBehavior behavior = ::davit::unset;
  ::davit::Value<::std::int32_t> maxReplicas{};
  ::std::vector<::davit::k8s::autoscaling_v2::MetricSpec> metrics{};
  ::davit::Value<::std::int32_t> minReplicas{};
  ::davit::k8s::autoscaling_v2::CrossVersionObjectReference scaleTargetRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HorizontalPodAutoscalerSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HorizontalPodAutoscalerSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("behavior", this->behavior);
    list_("maxReplicas", this->maxReplicas);
    list_("metrics", this->metrics, ::davit::detail::atomic);
    list_("minReplicas", this->minReplicas);
    list_("scaleTargetRef", this->scaleTargetRef);
  }
};

struct HorizontalPodAutoscalerCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HorizontalPodAutoscalerCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HorizontalPodAutoscalerCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct MetricValueStatus {
  ::davit::Value<::std::int32_t> averageUtilization{};
  ::davit::Value<::davit::Quantity> averageValue{};
  ::davit::Value<::davit::Quantity> value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct MetricValueStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct MetricValueStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("averageUtilization", this->averageUtilization);
    list_("averageValue", this->averageValue);
    list_("value", this->value);
  }
};

struct ContainerResourceMetricStatus {
  ::davit::String container{};
  ::davit::k8s::autoscaling_v2::MetricValueStatus current = ::davit::unset;
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerResourceMetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerResourceMetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("container", this->container);
    list_("current", this->current);
    list_("name", this->name);
  }
};

struct ExternalMetricStatus {
  ::davit::k8s::autoscaling_v2::MetricValueStatus current = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ExternalMetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ExternalMetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("current", this->current);
    list_("metric", this->metric);
  }
};

struct ObjectMetricStatus {
  ::davit::k8s::autoscaling_v2::MetricValueStatus current = ::davit::unset;
  ::davit::k8s::autoscaling_v2::CrossVersionObjectReference describedObject = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ObjectMetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ObjectMetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("current", this->current);
    list_("describedObject", this->describedObject);
    list_("metric", this->metric);
  }
};

struct PodsMetricStatus {
  ::davit::k8s::autoscaling_v2::MetricValueStatus current = ::davit::unset;
  ::davit::k8s::autoscaling_v2::MetricIdentifier metric = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodsMetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodsMetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("current", this->current);
    list_("metric", this->metric);
  }
};

struct ResourceMetricStatus {
  ::davit::k8s::autoscaling_v2::MetricValueStatus current = ::davit::unset;
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceMetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceMetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("current", this->current);
    list_("name", this->name);
  }
};

struct MetricStatus {
  ::davit::k8s::autoscaling_v2::ContainerResourceMetricStatus containerResource = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ExternalMetricStatus external = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ObjectMetricStatus object = ::davit::unset;
  ::davit::k8s::autoscaling_v2::PodsMetricStatus pods = ::davit::unset;
  ::davit::k8s::autoscaling_v2::ResourceMetricStatus resource = ::davit::unset;
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct MetricStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct MetricStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerResource", this->containerResource);
    list_("external", this->external);
    list_("object", this->object);
    list_("pods", this->pods);
    list_("resource", this->resource);
    list_("type", this->type);
  }
};

struct HorizontalPodAutoscalerStatus {
  ::std::vector<::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerCondition> conditions{};
  ::std::vector<::davit::k8s::autoscaling_v2::MetricStatus> currentMetrics{};
  ::davit::Value<::std::int32_t> currentReplicas{};
  ::davit::Value<::std::int32_t> desiredReplicas{};
  ::davit::Value<::davit::Time> lastScaleTime{};
  ::davit::Value<::std::int64_t> observedGeneration{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HorizontalPodAutoscalerStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HorizontalPodAutoscalerStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("currentMetrics", this->currentMetrics, ::davit::detail::atomic);
    list_("currentReplicas", this->currentReplicas);
    list_("desiredReplicas", this->desiredReplicas);
    list_("lastScaleTime", this->lastScaleTime);
    list_("observedGeneration", this->observedGeneration);
  }
};

struct HorizontalPodAutoscaler {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerSpec spec = ::davit::unset;
  ::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerSpec;
  using Status = ::davit::k8s::autoscaling_v2::HorizontalPodAutoscalerStatus;
  template <class Self_ = struct HorizontalPodAutoscaler> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HorizontalPodAutoscaler> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

}

// NOLINTEND
