// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline core_v1 {

using ::davit::detail::operator==;

struct ComponentCondition {
  ::davit::String error{};
  ::davit::String message{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ComponentCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ComponentCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("error", this->error);
    list_("message", this->message);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct ComponentStatus {
  ::std::vector<::davit::k8s::core_v1::ComponentCondition> conditions{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "ComponentStatus", "componentstatuses", true};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ComponentStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ComponentStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("metadata", this->metadata);
  }
};

struct ConfigMap {
  ::davit::Map<::davit::Bytes> binaryData{};
  ::davit::Map<::std::string> data{};
  ::davit::Value<bool> immutable{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "ConfigMap", "configmaps", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ConfigMap> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMap> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("binaryData", this->binaryData);
    list_("data", this->data);
    list_("immutable", this->immutable);
    list_("metadata", this->metadata);
  }
};

struct ObjectReference {
  ::davit::String apiVersion{};
  ::davit::String fieldPath{};
  ::davit::String kind{};
  ::davit::String name{};
  ::davit::String namespace_{};
  ::davit::String resourceVersion{};
  ::davit::String uid{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ObjectReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ObjectReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiVersion", this->apiVersion);
    list_("fieldPath", this->fieldPath);
    list_("kind", this->kind);
    list_("name", this->name);
    list_("namespace", this->namespace_);
    list_("resourceVersion", this->resourceVersion);
    list_("uid", this->uid);
  }
};

struct EndpointAddress {
  ::davit::String hostname{};
  ::davit::String ip{};
  ::davit::String nodeName{};
  ::davit::k8s::core_v1::ObjectReference targetRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EndpointAddress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointAddress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hostname", this->hostname);
    list_("ip", this->ip);
    list_("nodeName", this->nodeName);
    list_("targetRef", this->targetRef, ::davit::detail::atomic);
  }
};

struct EndpointPort {
  ::davit::String appProtocol{};
  ::davit::String name{};
  ::davit::Value<::std::int32_t> port{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EndpointPort> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointPort> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("appProtocol", this->appProtocol);
    list_("name", this->name);
    list_("port", this->port);
    list_("protocol", this->protocol);
  }
};

struct EndpointSubset {
  ::std::vector<::davit::k8s::core_v1::EndpointAddress> addresses{};
  ::std::vector<::davit::k8s::core_v1::EndpointAddress> notReadyAddresses{};
  ::std::vector<::davit::k8s::core_v1::EndpointPort> ports{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EndpointSubset> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointSubset> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("addresses", this->addresses, ::davit::detail::atomic);
    list_("notReadyAddresses", this->notReadyAddresses, ::davit::detail::atomic);
    list_("ports", this->ports, ::davit::detail::atomic);
  }
};

struct Endpoints {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::EndpointSubset> subsets{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Endpoints", "endpoints", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct Endpoints> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Endpoints> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("subsets", this->subsets, ::davit::detail::atomic);
  }
};

struct EventSeries {
  ::davit::Value<::std::int32_t> count{};
  ::davit::MicroTime lastObservedTime{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EventSeries> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EventSeries> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("count", this->count);
    list_("lastObservedTime", this->lastObservedTime);
  }
};

struct EventSource {
  ::davit::String component{};
  ::davit::String host{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EventSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EventSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("component", this->component);
    list_("host", this->host);
  }
};

struct Event {
  ::davit::String action{};
  ::davit::Value<::std::int32_t> count{};
  ::davit::MicroTime eventTime{};
  ::davit::Value<::davit::Time> firstTimestamp{};
  ::davit::k8s::core_v1::ObjectReference involvedObject = ::davit::unset;
  ::davit::Value<::davit::Time> lastTimestamp{};
  ::davit::String message{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::String reason{};
  ::davit::k8s::core_v1::ObjectReference related = ::davit::unset;
  ::davit::String reportingComponent{};
  ::davit::String reportingInstance{};
  ::davit::k8s::core_v1::EventSeries series = ::davit::unset;
  ::davit::k8s::core_v1::EventSource source = ::davit::unset;
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Event", "events", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct Event> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Event> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("action", this->action);
    list_("count", this->count);
    list_("eventTime", this->eventTime);
    list_("firstTimestamp", this->firstTimestamp);
    list_("involvedObject", this->involvedObject, ::davit::detail::atomic);
    list_("lastTimestamp", this->lastTimestamp);
    list_("message", this->message);
    list_("metadata", this->metadata);
    list_("reason", this->reason);
    list_("related", this->related, ::davit::detail::atomic);
    list_("reportingComponent", this->reportingComponent);
    list_("reportingInstance", this->reportingInstance);
    list_("series", this->series);
    list_("source", this->source);
    list_("type", this->type);
  }
};

struct LimitRangeItem {
  ::davit::Map<::davit::Value<::davit::Quantity>> default_{};
  ::davit::Map<::davit::Value<::davit::Quantity>> defaultRequest{};
  ::davit::Map<::davit::Value<::davit::Quantity>> max{};
  ::davit::Map<::davit::Value<::davit::Quantity>> maxLimitRequestRatio{};
  ::davit::Map<::davit::Value<::davit::Quantity>> min{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LimitRangeItem> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LimitRangeItem> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("default", this->default_);
    list_("defaultRequest", this->defaultRequest);
    list_("max", this->max);
    list_("maxLimitRequestRatio", this->maxLimitRequestRatio);
    list_("min", this->min);
    list_("type", this->type);
  }
};

struct LimitRangeSpec {
  ::std::vector<::davit::k8s::core_v1::LimitRangeItem> limits{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LimitRangeSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LimitRangeSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("limits", this->limits, ::davit::detail::atomic);
  }
};

struct LimitRange {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::LimitRangeSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "LimitRange", "limitranges", false};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::core_v1::LimitRangeSpec;
  template <class Self_ = struct LimitRange> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LimitRange> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct NamespaceSpec {
  ::std::vector<::std::string> finalizers{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NamespaceSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NamespaceSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("finalizers", this->finalizers, ::davit::detail::atomic);
  }
};

struct NamespaceCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NamespaceCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NamespaceCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct NamespaceStatus {
  ::std::vector<::davit::k8s::core_v1::NamespaceCondition> conditions{};
  ::davit::Enum<"Active", "Terminating"> phase{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NamespaceStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NamespaceStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("phase", this->phase);
  }
};

struct Namespace {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::NamespaceSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::NamespaceStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Namespace", "namespaces", true};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::NamespaceSpec;
  using Status = ::davit::k8s::core_v1::NamespaceStatus;
  template <class Self_ = struct Namespace> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Namespace> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct ConfigMapNodeConfigSource {
  ::davit::String kubeletConfigKey{};
  ::davit::String name{};
  ::davit::String namespace_{};
  ::davit::String resourceVersion{};
  ::davit::String uid{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ConfigMapNodeConfigSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMapNodeConfigSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("kubeletConfigKey", this->kubeletConfigKey);
    list_("name", this->name);
    list_("namespace", this->namespace_);
    list_("resourceVersion", this->resourceVersion);
    list_("uid", this->uid);
  }
};

struct NodeConfigSource {
  ::davit::k8s::core_v1::ConfigMapNodeConfigSource configMap = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeConfigSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeConfigSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("configMap", this->configMap);
  }
};

struct Taint {
  ::davit::Enum<"NoExecute", "NoSchedule", "PreferNoSchedule"> effect{};
  ::davit::String key{};
  ::davit::Value<::davit::Time> timeAdded{};
  ::davit::String value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Taint> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Taint> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("effect", this->effect);
    list_("key", this->key);
    list_("timeAdded", this->timeAdded);
    list_("value", this->value);
  }
};

struct NodeSpec {
  ::davit::k8s::core_v1::NodeConfigSource configSource = ::davit::unset;
  ::davit::String externalID{};
  ::davit::String podCIDR{};
  ::std::vector<::std::string> podCIDRs{};
  ::davit::String providerID{};
  ::std::vector<::davit::k8s::core_v1::Taint> taints{};
  ::davit::Value<bool> unschedulable{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("configSource", this->configSource);
    list_("externalID", this->externalID);
    list_("podCIDR", this->podCIDR);
    list_("podCIDRs", this->podCIDRs);
    list_("providerID", this->providerID);
    list_("taints", this->taints, ::davit::detail::atomic);
    list_("unschedulable", this->unschedulable);
  }
};

struct NodeAddress {
  ::davit::String address{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeAddress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeAddress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("address", this->address);
    list_("type", this->type);
  }
};

struct NodeCondition {
  ::davit::Value<::davit::Time> lastHeartbeatTime{};
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastHeartbeatTime", this->lastHeartbeatTime);
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct NodeConfigStatus {
  ::davit::k8s::core_v1::NodeConfigSource active = ::davit::unset;
  ::davit::k8s::core_v1::NodeConfigSource assigned = ::davit::unset;
  ::davit::String error{};
  ::davit::k8s::core_v1::NodeConfigSource lastKnownGood = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeConfigStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeConfigStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("active", this->active);
    list_("assigned", this->assigned);
    list_("error", this->error);
    list_("lastKnownGood", this->lastKnownGood);
  }
};

struct DaemonEndpoint {
  ::davit::Value<::std::int32_t> Port{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DaemonEndpoint> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DaemonEndpoint> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("Port", this->Port);
  }
};

struct NodeDaemonEndpoints {
  ::davit::k8s::core_v1::DaemonEndpoint kubeletEndpoint = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeDaemonEndpoints> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeDaemonEndpoints> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("kubeletEndpoint", this->kubeletEndpoint);
  }
};

struct NodeFeatures {
  ::davit::Value<bool> supplementalGroupsPolicy{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeFeatures> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeFeatures> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("supplementalGroupsPolicy", this->supplementalGroupsPolicy);
  }
};

struct ContainerImage {
  ::std::vector<::std::string> names{};
  ::davit::Value<::std::int64_t> sizeBytes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerImage> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerImage> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("names", this->names, ::davit::detail::atomic);
    list_("sizeBytes", this->sizeBytes);
  }
};

struct NodeSwapStatus {
  ::davit::Value<::std::int64_t> capacity{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSwapStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSwapStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("capacity", this->capacity);
  }
};

struct NodeSystemInfo {
  ::davit::String architecture{};
  ::davit::String bootID{};
  ::davit::String containerRuntimeVersion{};
  ::davit::String kernelVersion{};
  ::davit::String kubeProxyVersion{};
  ::davit::String kubeletVersion{};
  ::davit::String machineID{};
  ::davit::String operatingSystem{};
  ::davit::String osImage{};
  ::davit::k8s::core_v1::NodeSwapStatus swap = ::davit::unset;
  ::davit::String systemUUID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSystemInfo> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSystemInfo> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("architecture", this->architecture);
    list_("bootID", this->bootID);
    list_("containerRuntimeVersion", this->containerRuntimeVersion);
    list_("kernelVersion", this->kernelVersion);
    list_("kubeProxyVersion", this->kubeProxyVersion);
    list_("kubeletVersion", this->kubeletVersion);
    list_("machineID", this->machineID);
    list_("operatingSystem", this->operatingSystem);
    list_("osImage", this->osImage);
    list_("swap", this->swap);
    list_("systemUUID", this->systemUUID);
  }
};

struct NodeRuntimeHandlerFeatures {
  ::davit::Value<bool> recursiveReadOnlyMounts{};
  ::davit::Value<bool> userNamespaces{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeRuntimeHandlerFeatures> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeRuntimeHandlerFeatures> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("recursiveReadOnlyMounts", this->recursiveReadOnlyMounts);
    list_("userNamespaces", this->userNamespaces);
  }
};

struct NodeRuntimeHandler {
  ::davit::k8s::core_v1::NodeRuntimeHandlerFeatures features = ::davit::unset;
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeRuntimeHandler> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeRuntimeHandler> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("features", this->features);
    list_("name", this->name);
  }
};

struct AttachedVolume {
  ::davit::String devicePath{};
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AttachedVolume> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AttachedVolume> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("devicePath", this->devicePath);
    list_("name", this->name);
  }
};

struct NodeStatus {
  ::std::vector<::davit::k8s::core_v1::NodeAddress> addresses{};
  ::davit::Map<::davit::Value<::davit::Quantity>> allocatable{};
  ::davit::Map<::davit::Value<::davit::Quantity>> capacity{};
  ::std::vector<::davit::k8s::core_v1::NodeCondition> conditions{};
  ::davit::k8s::core_v1::NodeConfigStatus config = ::davit::unset;
  ::davit::k8s::core_v1::NodeDaemonEndpoints daemonEndpoints = ::davit::unset;
  ::davit::k8s::core_v1::NodeFeatures features = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::ContainerImage> images{};
  ::davit::k8s::core_v1::NodeSystemInfo nodeInfo = ::davit::unset;
  ::davit::Enum<"Pending", "Running", "Terminated"> phase{};
  ::std::vector<::davit::k8s::core_v1::NodeRuntimeHandler> runtimeHandlers{};
  ::std::vector<::davit::k8s::core_v1::AttachedVolume> volumesAttached{};
  ::std::vector<::std::string> volumesInUse{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("addresses", this->addresses);
    list_("allocatable", this->allocatable);
    list_("capacity", this->capacity);
    list_("conditions", this->conditions);
    list_("config", this->config);
    list_("daemonEndpoints", this->daemonEndpoints);
    list_("features", this->features);
    list_("images", this->images, ::davit::detail::atomic);
    list_("nodeInfo", this->nodeInfo);
    list_("phase", this->phase);
    list_("runtimeHandlers", this->runtimeHandlers, ::davit::detail::atomic);
    list_("volumesAttached", this->volumesAttached, ::davit::detail::atomic);
    list_("volumesInUse", this->volumesInUse, ::davit::detail::atomic);
  }
};

struct Node {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::NodeSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::NodeStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Node", "nodes", true};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::NodeSpec;
  using Status = ::davit::k8s::core_v1::NodeStatus;
  template <class Self_ = struct Node> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Node> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct AWSElasticBlockStoreVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<::std::int32_t> partition{};
  ::davit::Value<bool> readOnly{};
  ::davit::String volumeID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AWSElasticBlockStoreVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AWSElasticBlockStoreVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("partition", this->partition);
    list_("readOnly", this->readOnly);
    list_("volumeID", this->volumeID);
  }
};

struct AzureDiskVolumeSource {
  ::davit::Enum<"None", "ReadOnly", "ReadWrite"> cachingMode{};
  ::davit::String diskName{};
  ::davit::String diskURI{};
  ::davit::String fsType{};
  ::davit::Enum<"Dedicated", "Managed", "Shared"> kind{};
  ::davit::Value<bool> readOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AzureDiskVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AzureDiskVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("cachingMode", this->cachingMode);
    list_("diskName", this->diskName);
    list_("diskURI", this->diskURI);
    list_("fsType", this->fsType);
    list_("kind", this->kind);
    list_("readOnly", this->readOnly);
  }
};

struct AzureFilePersistentVolumeSource {
  ::davit::Value<bool> readOnly{};
  ::davit::String secretName{};
  ::davit::String secretNamespace{};
  ::davit::String shareName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AzureFilePersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AzureFilePersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("readOnly", this->readOnly);
    list_("secretName", this->secretName);
    list_("secretNamespace", this->secretNamespace);
    list_("shareName", this->shareName);
  }
};

struct SecretReference {
  ::davit::String name{};
  ::davit::String namespace_{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecretReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecretReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("namespace", this->namespace_);
  }
};

struct CephFSPersistentVolumeSource {
  ::std::vector<::std::string> monitors{};
  ::davit::String path{};
  ::davit::Value<bool> readOnly{};
  ::davit::String secretFile{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;
  ::davit::String user{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CephFSPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CephFSPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("monitors", this->monitors, ::davit::detail::atomic);
    list_("path", this->path);
    list_("readOnly", this->readOnly);
    list_("secretFile", this->secretFile);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("user", this->user);
  }
};

struct CinderPersistentVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;
  ::davit::String volumeID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CinderPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CinderPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("volumeID", this->volumeID);
  }
};

struct CSIPersistentVolumeSource {
  ::davit::k8s::core_v1::SecretReference controllerExpandSecretRef = ::davit::unset;
  ::davit::k8s::core_v1::SecretReference controllerPublishSecretRef = ::davit::unset;
  ::davit::String driver{};
  ::davit::String fsType{};
  ::davit::k8s::core_v1::SecretReference nodeExpandSecretRef = ::davit::unset;
  ::davit::k8s::core_v1::SecretReference nodePublishSecretRef = ::davit::unset;
  ::davit::k8s::core_v1::SecretReference nodeStageSecretRef = ::davit::unset;
  ::davit::Value<bool> readOnly{};
  ::davit::Map<::std::string> volumeAttributes{};
  ::davit::String volumeHandle{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CSIPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSIPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("controllerExpandSecretRef", this->controllerExpandSecretRef, ::davit::detail::atomic);
    list_("controllerPublishSecretRef", this->controllerPublishSecretRef, ::davit::detail::atomic);
    list_("driver", this->driver);
    list_("fsType", this->fsType);
    list_("nodeExpandSecretRef", this->nodeExpandSecretRef, ::davit::detail::atomic);
    list_("nodePublishSecretRef", this->nodePublishSecretRef, ::davit::detail::atomic);
    list_("nodeStageSecretRef", this->nodeStageSecretRef, ::davit::detail::atomic);
    list_("readOnly", this->readOnly);
    list_("volumeAttributes", this->volumeAttributes);
    list_("volumeHandle", this->volumeHandle);
  }
};

struct FCVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<::std::int32_t> lun{};
  ::davit::Value<bool> readOnly{};
  ::std::vector<::std::string> targetWWNs{};
  ::std::vector<::std::string> wwids{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct FCVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct FCVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("lun", this->lun);
    list_("readOnly", this->readOnly);
    list_("targetWWNs", this->targetWWNs, ::davit::detail::atomic);
    list_("wwids", this->wwids, ::davit::detail::atomic);
  }
};

struct FlexPersistentVolumeSource {
  ::davit::String driver{};
  ::davit::String fsType{};
  ::davit::Map<::std::string> options{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct FlexPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct FlexPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("driver", this->driver);
    list_("fsType", this->fsType);
    list_("options", this->options);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
  }
};

struct FlockerVolumeSource {
  ::davit::String datasetName{};
  ::davit::String datasetUUID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct FlockerVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct FlockerVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("datasetName", this->datasetName);
    list_("datasetUUID", this->datasetUUID);
  }
};

struct GCEPersistentDiskVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<::std::int32_t> partition{};
  ::davit::String pdName{};
  ::davit::Value<bool> readOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct GCEPersistentDiskVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct GCEPersistentDiskVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("partition", this->partition);
    list_("pdName", this->pdName);
    list_("readOnly", this->readOnly);
  }
};

struct GlusterfsPersistentVolumeSource {
  ::davit::String endpoints{};
  ::davit::String endpointsNamespace{};
  ::davit::String path{};
  ::davit::Value<bool> readOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct GlusterfsPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct GlusterfsPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("endpoints", this->endpoints);
    list_("endpointsNamespace", this->endpointsNamespace);
    list_("path", this->path);
    list_("readOnly", this->readOnly);
  }
};

struct HostPathVolumeSource {
  ::davit::String path{};
  ::davit::Enum<"", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HostPathVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HostPathVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("path", this->path);
    list_("type", this->type);
  }
};

struct ISCSIPersistentVolumeSource {
  ::davit::Value<bool> chapAuthDiscovery{};
  ::davit::Value<bool> chapAuthSession{};
  ::davit::String fsType{};
  ::davit::String initiatorName{};
  ::davit::String iqn{};
  ::davit::String iscsiInterface{};
  ::davit::Value<::std::int32_t> lun{};
  ::std::vector<::std::string> portals{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;
  ::davit::String targetPortal{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ISCSIPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ISCSIPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("chapAuthDiscovery", this->chapAuthDiscovery);
    list_("chapAuthSession", this->chapAuthSession);
    list_("fsType", this->fsType);
    list_("initiatorName", this->initiatorName);
    list_("iqn", this->iqn);
    list_("iscsiInterface", this->iscsiInterface);
    list_("lun", this->lun);
    list_("portals", this->portals, ::davit::detail::atomic);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("targetPortal", this->targetPortal);
  }
};

struct LocalVolumeSource {
  ::davit::String fsType{};
  ::davit::String path{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LocalVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LocalVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("path", this->path);
  }
};

struct NFSVolumeSource {
  ::davit::String path{};
  ::davit::Value<bool> readOnly{};
  ::davit::String server{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NFSVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NFSVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("path", this->path);
    list_("readOnly", this->readOnly);
    list_("server", this->server);
  }
};

struct NodeSelectorRequirement {
  ::davit::String key{};
  ::davit::Enum<"DoesNotExist", "Exists", "Gt", "In", "Lt", "NotIn"> operator_{};
  ::std::vector<::std::string> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSelectorRequirement> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSelectorRequirement> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("operator", this->operator_);
    list_("values", this->values, ::davit::detail::atomic);
  }
};

struct NodeSelectorTerm {
  ::std::vector<::davit::k8s::core_v1::NodeSelectorRequirement> matchExpressions{};
  ::std::vector<::davit::k8s::core_v1::NodeSelectorRequirement> matchFields{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSelectorTerm> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSelectorTerm> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("matchExpressions", this->matchExpressions, ::davit::detail::atomic);
    list_("matchFields", this->matchFields, ::davit::detail::atomic);
  }
};

struct NodeSelector {
  ::std::vector<::davit::k8s::core_v1::NodeSelectorTerm> nodeSelectorTerms{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeSelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeSelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("nodeSelectorTerms", this->nodeSelectorTerms, ::davit::detail::atomic);
  }
};

struct VolumeNodeAffinity {
  ::davit::k8s::core_v1::NodeSelector required = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeNodeAffinity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeNodeAffinity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("required", this->required, ::davit::detail::atomic);
  }
};

struct PhotonPersistentDiskVolumeSource {
  ::davit::String fsType{};
  ::davit::String pdID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PhotonPersistentDiskVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PhotonPersistentDiskVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("pdID", this->pdID);
  }
};

struct PortworxVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<bool> readOnly{};
  ::davit::String volumeID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PortworxVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PortworxVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("readOnly", this->readOnly);
    list_("volumeID", this->volumeID);
  }
};

struct QuobyteVolumeSource {
  ::davit::String group{};
  ::davit::Value<bool> readOnly{};
  ::davit::String registry{};
  ::davit::String tenant{};
  ::davit::String user{};
  ::davit::String volume{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct QuobyteVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct QuobyteVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("group", this->group);
    list_("readOnly", this->readOnly);
    list_("registry", this->registry);
    list_("tenant", this->tenant);
    list_("user", this->user);
    list_("volume", this->volume);
  }
};

struct RBDPersistentVolumeSource {
  ::davit::String fsType{};
  ::davit::String image{};
  ::davit::String keyring{};
  ::std::vector<::std::string> monitors{};
  ::davit::String pool{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;
  ::davit::String user{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RBDPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RBDPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("image", this->image);
    list_("keyring", this->keyring);
    list_("monitors", this->monitors, ::davit::detail::atomic);
    list_("pool", this->pool);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("user", this->user);
  }
};

struct ScaleIOPersistentVolumeSource {
  ::davit::String fsType{};
  ::davit::String gateway{};
  ::davit::String protectionDomain{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::SecretReference secretRef = ::davit::unset;
  ::davit::Value<bool> sslEnabled{};
  ::davit::String storageMode{};
  ::davit::String storagePool{};
  ::davit::String system{};
  ::davit::String volumeName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ScaleIOPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ScaleIOPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("gateway", this->gateway);
    list_("protectionDomain", this->protectionDomain);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("sslEnabled", this->sslEnabled);
    list_("storageMode", this->storageMode);
    list_("storagePool", this->storagePool);
    list_("system", this->system);
    list_("volumeName", this->volumeName);
  }
};

struct StorageOSPersistentVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::ObjectReference secretRef = ::davit::unset;
  ::davit::String volumeName{};
  ::davit::String volumeNamespace{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StorageOSPersistentVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StorageOSPersistentVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("volumeName", this->volumeName);
    list_("volumeNamespace", this->volumeNamespace);
  }
};

struct VsphereVirtualDiskVolumeSource {
  ::davit::String fsType{};
  ::davit::String storagePolicyID{};
  ::davit::String storagePolicyName{};
  ::davit::String volumePath{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VsphereVirtualDiskVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VsphereVirtualDiskVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("storagePolicyID", this->storagePolicyID);
    list_("storagePolicyName", this->storagePolicyName);
    list_("volumePath", this->volumePath);
  }
};

struct PersistentVolumeSpec {
  ::std::vector<::davit::Enum<"ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod">> accessModes{};
  ::davit::k8s::core_v1::AWSElasticBlockStoreVolumeSource awsElasticBlockStore = ::davit::unset;
  ::davit::k8s::core_v1::AzureDiskVolumeSource azureDisk = ::davit::unset;
  ::davit::k8s::core_v1::AzureFilePersistentVolumeSource azureFile = ::davit::unset;
  ::davit::Map<::davit::Value<::davit::Quantity>> capacity{};
  ::davit::k8s::core_v1::CephFSPersistentVolumeSource cephfs = ::davit::unset;
  ::davit::k8s::core_v1::CinderPersistentVolumeSource cinder = ::davit::unset;
  ::davit::k8s::core_v1::ObjectReference claimRef = ::davit::unset;
  ::davit::k8s::core_v1::CSIPersistentVolumeSource csi = ::davit::unset;
  ::davit::k8s::core_v1::FCVolumeSource fc = ::davit::unset;
  ::davit::k8s::core_v1::FlexPersistentVolumeSource flexVolume = ::davit::unset;
  ::davit::k8s::core_v1::FlockerVolumeSource flocker = ::davit::unset;
  ::davit::k8s::core_v1::GCEPersistentDiskVolumeSource gcePersistentDisk = ::davit::unset;
  ::davit::k8s::core_v1::GlusterfsPersistentVolumeSource glusterfs = ::davit::unset;
  ::davit::k8s::core_v1::HostPathVolumeSource hostPath = ::davit::unset;
  ::davit::k8s::core_v1::ISCSIPersistentVolumeSource iscsi = ::davit::unset;
  ::davit::k8s::core_v1::LocalVolumeSource local = ::davit::unset;
  ::std::vector<::std::string> mountOptions{};
  ::davit::k8s::core_v1::NFSVolumeSource nfs = ::davit::unset;
  ::davit::k8s::core_v1::VolumeNodeAffinity nodeAffinity = ::davit::unset;
  ::davit::Enum<"Delete", "Recycle", "Retain"> persistentVolumeReclaimPolicy{};
  ::davit::k8s::core_v1::PhotonPersistentDiskVolumeSource photonPersistentDisk = ::davit::unset;
  ::davit::k8s::core_v1::PortworxVolumeSource portworxVolume = ::davit::unset;
  ::davit::k8s::core_v1::QuobyteVolumeSource quobyte = ::davit::unset;
  ::davit::k8s::core_v1::RBDPersistentVolumeSource rbd = ::davit::unset;
  ::davit::k8s::core_v1::ScaleIOPersistentVolumeSource scaleIO = ::davit::unset;
  ::davit::String storageClassName{};
  ::davit::k8s::core_v1::StorageOSPersistentVolumeSource storageos = ::davit::unset;
  ::davit::String volumeAttributesClassName{};
  ::davit::Enum<"Block", "Filesystem"> volumeMode{};
  ::davit::k8s::core_v1::VsphereVirtualDiskVolumeSource vsphereVolume = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("accessModes", this->accessModes, ::davit::detail::atomic);
    list_("awsElasticBlockStore", this->awsElasticBlockStore);
    list_("azureDisk", this->azureDisk);
    list_("azureFile", this->azureFile);
    list_("capacity", this->capacity);
    list_("cephfs", this->cephfs);
    list_("cinder", this->cinder);
    list_("claimRef", this->claimRef);
    list_("csi", this->csi);
    list_("fc", this->fc);
    list_("flexVolume", this->flexVolume);
    list_("flocker", this->flocker);
    list_("gcePersistentDisk", this->gcePersistentDisk);
    list_("glusterfs", this->glusterfs);
    list_("hostPath", this->hostPath);
    list_("iscsi", this->iscsi);
    list_("local", this->local);
    list_("mountOptions", this->mountOptions, ::davit::detail::atomic);
    list_("nfs", this->nfs);
    list_("nodeAffinity", this->nodeAffinity);
    list_("persistentVolumeReclaimPolicy", this->persistentVolumeReclaimPolicy);
    list_("photonPersistentDisk", this->photonPersistentDisk);
    list_("portworxVolume", this->portworxVolume);
    list_("quobyte", this->quobyte);
    list_("rbd", this->rbd);
    list_("scaleIO", this->scaleIO);
    list_("storageClassName", this->storageClassName);
    list_("storageos", this->storageos);
    list_("volumeAttributesClassName", this->volumeAttributesClassName);
    list_("volumeMode", this->volumeMode);
    list_("vsphereVolume", this->vsphereVolume);
  }
};

struct PersistentVolumeStatus {
  ::davit::Value<::davit::Time> lastPhaseTransitionTime{};
  ::davit::String message{};
  ::davit::Enum<"Available", "Bound", "Failed", "Pending", "Released"> phase{};
  ::davit::String reason{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastPhaseTransitionTime", this->lastPhaseTransitionTime);
    list_("message", this->message);
    list_("phase", this->phase);
    list_("reason", this->reason);
  }
};

struct PersistentVolume {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "PersistentVolume", "persistentvolumes", true};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::PersistentVolumeSpec;
  using Status = ::davit::k8s::core_v1::PersistentVolumeStatus;
  template <class Self_ = struct PersistentVolume> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolume> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct TypedLocalObjectReference {
  ::davit::String apiGroup{};
  ::davit::String kind{};
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TypedLocalObjectReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TypedLocalObjectReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroup", this->apiGroup);
    list_("kind", this->kind);
    list_("name", this->name);
  }
};

struct TypedObjectReference {
  ::davit::String apiGroup{};
  ::davit::String kind{};
  ::davit::String name{};
  ::davit::String namespace_{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TypedObjectReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TypedObjectReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroup", this->apiGroup);
    list_("kind", this->kind);
    list_("name", this->name);
    list_("namespace", this->namespace_);
  }
};

struct VolumeResourceRequirements {
  ::davit::Map<::davit::Value<::davit::Quantity>> limits{};
  ::davit::Map<::davit::Value<::davit::Quantity>> requests{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeResourceRequirements> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeResourceRequirements> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("limits", this->limits);
    list_("requests", this->requests);
  }
};

struct PersistentVolumeClaimSpec {
  ::std::vector<::davit::Enum<"ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod">> accessModes{};
  ::davit::k8s::core_v1::TypedLocalObjectReference dataSource = ::davit::unset;
  ::davit::k8s::core_v1::TypedObjectReference dataSourceRef = ::davit::unset;
  ::davit::k8s::core_v1::VolumeResourceRequirements resources = ::davit::unset;
  ::davit::k8s::meta_v1::LabelSelector selector = ::davit::unset;
  ::davit::String storageClassName{};
  ::davit::String volumeAttributesClassName{};
  ::davit::Enum<"Block", "Filesystem"> volumeMode{};
  ::davit::String volumeName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeClaimSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaimSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("accessModes", this->accessModes, ::davit::detail::atomic);
    list_("dataSource", this->dataSource, ::davit::detail::atomic);
    list_("dataSourceRef", this->dataSourceRef);
    list_("resources", this->resources);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("storageClassName", this->storageClassName);
    list_("volumeAttributesClassName", this->volumeAttributesClassName);
    list_("volumeMode", this->volumeMode);
    list_("volumeName", this->volumeName);
  }
};

struct PersistentVolumeClaimCondition {
  ::davit::Value<::davit::Time> lastProbeTime{};
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeClaimCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaimCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastProbeTime", this->lastProbeTime);
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct ModifyVolumeStatus {
  ::davit::Enum<"InProgress", "Infeasible", "Pending"> status{};
  ::davit::String targetVolumeAttributesClassName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ModifyVolumeStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ModifyVolumeStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("status", this->status);
    list_("targetVolumeAttributesClassName", this->targetVolumeAttributesClassName);
  }
};

struct PersistentVolumeClaimStatus {
  ::std::vector<::davit::Enum<"ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod">> accessModes{};
  ::davit::Map<::davit::Enum<"ControllerResizeInProgress", "ControllerResizeInfeasible", "NodeResizeInProgress", "NodeResizeInfeasible", "NodeResizePending">> allocatedResourceStatuses{};
  ::davit::Map<::davit::Value<::davit::Quantity>> allocatedResources{};
  ::davit::Map<::davit::Value<::davit::Quantity>> capacity{};
  ::std::vector<::davit::k8s::core_v1::PersistentVolumeClaimCondition> conditions{};
  ::davit::String currentVolumeAttributesClassName{};
  ::davit::k8s::core_v1::ModifyVolumeStatus modifyVolumeStatus = ::davit::unset;
  ::davit::Enum<"Bound", "Lost", "Pending"> phase{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeClaimStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaimStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("accessModes", this->accessModes, ::davit::detail::atomic);
    list_("allocatedResourceStatuses", this->allocatedResourceStatuses);
    list_("allocatedResources", this->allocatedResources);
    list_("capacity", this->capacity);
    list_("conditions", this->conditions);
    list_("currentVolumeAttributesClassName", this->currentVolumeAttributesClassName);
    list_("modifyVolumeStatus", this->modifyVolumeStatus);
    list_("phase", this->phase);
  }
};

struct PersistentVolumeClaim {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeClaimSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeClaimStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "PersistentVolumeClaim", "persistentvolumeclaims", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::PersistentVolumeClaimSpec;
  using Status = ::davit::k8s::core_v1::PersistentVolumeClaimStatus;
  template <class Self_ = struct PersistentVolumeClaim> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaim> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct PreferredSchedulingTerm {
  ::davit::k8s::core_v1::NodeSelectorTerm preference = ::davit::unset;
  ::davit::Value<::std::int32_t> weight{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PreferredSchedulingTerm> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PreferredSchedulingTerm> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("preference", this->preference, ::davit::detail::atomic);
    list_("weight", this->weight);
  }
};

struct NodeAffinity {
  ::std::vector<::davit::k8s::core_v1::PreferredSchedulingTerm> preferredDuringSchedulingIgnoredDuringExecution{};
  ::davit::k8s::core_v1::NodeSelector requiredDuringSchedulingIgnoredDuringExecution = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NodeAffinity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NodeAffinity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("preferredDuringSchedulingIgnoredDuringExecution", this->preferredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
    list_("requiredDuringSchedulingIgnoredDuringExecution", this->requiredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
  }
};

struct PodAffinityTerm {
  ::davit::k8s::meta_v1::LabelSelector labelSelector = ::davit::unset;
  ::std::vector<::std::string> matchLabelKeys{};
  ::std::vector<::std::string> mismatchLabelKeys{};
  ::davit::k8s::meta_v1::LabelSelector namespaceSelector = ::davit::unset;
  ::std::vector<::std::string> namespaces{};
  ::davit::String topologyKey{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodAffinityTerm> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodAffinityTerm> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("labelSelector", this->labelSelector, ::davit::detail::atomic);
    list_("matchLabelKeys", this->matchLabelKeys, ::davit::detail::atomic);
    list_("mismatchLabelKeys", this->mismatchLabelKeys, ::davit::detail::atomic);
    list_("namespaceSelector", this->namespaceSelector, ::davit::detail::atomic);
    list_("namespaces", this->namespaces, ::davit::detail::atomic);
    list_("topologyKey", this->topologyKey);
  }
};

struct WeightedPodAffinityTerm {
  ::davit::k8s::core_v1::PodAffinityTerm podAffinityTerm = ::davit::unset;
  ::davit::Value<::std::int32_t> weight{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct WeightedPodAffinityTerm> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct WeightedPodAffinityTerm> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("podAffinityTerm", this->podAffinityTerm);
    list_("weight", this->weight);
  }
};

struct PodAffinity {
  ::std::vector<::davit::k8s::core_v1::WeightedPodAffinityTerm> preferredDuringSchedulingIgnoredDuringExecution{};
  ::std::vector<::davit::k8s::core_v1::PodAffinityTerm> requiredDuringSchedulingIgnoredDuringExecution{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodAffinity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodAffinity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("preferredDuringSchedulingIgnoredDuringExecution", this->preferredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
    list_("requiredDuringSchedulingIgnoredDuringExecution", this->requiredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
  }
};

struct PodAntiAffinity {
  ::std::vector<::davit::k8s::core_v1::WeightedPodAffinityTerm> preferredDuringSchedulingIgnoredDuringExecution{};
  ::std::vector<::davit::k8s::core_v1::PodAffinityTerm> requiredDuringSchedulingIgnoredDuringExecution{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodAntiAffinity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodAntiAffinity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("preferredDuringSchedulingIgnoredDuringExecution", this->preferredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
    list_("requiredDuringSchedulingIgnoredDuringExecution", this->requiredDuringSchedulingIgnoredDuringExecution, ::davit::detail::atomic);
  }
};

struct Affinity {
  ::davit::k8s::core_v1::NodeAffinity nodeAffinity = ::davit::unset;
  ::davit::k8s::core_v1::PodAffinity podAffinity = ::davit::unset;
  ::davit::k8s::core_v1::PodAntiAffinity podAntiAffinity = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Affinity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Affinity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("nodeAffinity", this->nodeAffinity);
    list_("podAffinity", this->podAffinity);
    list_("podAntiAffinity", this->podAntiAffinity);
  }
};

struct ConfigMapKeySelector {
  ::davit::String key{};
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ConfigMapKeySelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMapKeySelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct ObjectFieldSelector {
  ::davit::String apiVersion{};
  ::davit::String fieldPath{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ObjectFieldSelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ObjectFieldSelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiVersion", this->apiVersion);
    list_("fieldPath", this->fieldPath);
  }
};

struct FileKeySelector {
  ::davit::String key{};
  ::davit::Value<bool> optional{};
  ::davit::String path{};
  ::davit::String volumeName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct FileKeySelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct FileKeySelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("optional", this->optional);
    list_("path", this->path);
    list_("volumeName", this->volumeName);
  }
};

struct ResourceFieldSelector {
  ::davit::String containerName{};
  ::davit::Value<::davit::Quantity> divisor{};
  ::davit::String resource{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceFieldSelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceFieldSelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerName", this->containerName);
    list_("divisor", this->divisor);
    list_("resource", this->resource);
  }
};

struct SecretKeySelector {
  ::davit::String key{};
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecretKeySelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecretKeySelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct EnvVarSource {
  ::davit::k8s::core_v1::ConfigMapKeySelector configMapKeyRef = ::davit::unset;
  ::davit::k8s::core_v1::ObjectFieldSelector fieldRef = ::davit::unset;
  ::davit::k8s::core_v1::FileKeySelector fileKeyRef = ::davit::unset;
  ::davit::k8s::core_v1::ResourceFieldSelector resourceFieldRef = ::davit::unset;
  ::davit::k8s::core_v1::SecretKeySelector secretKeyRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EnvVarSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EnvVarSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("configMapKeyRef", this->configMapKeyRef, ::davit::detail::atomic);
    list_("fieldRef", this->fieldRef, ::davit::detail::atomic);
    list_("fileKeyRef", this->fileKeyRef, ::davit::detail::atomic);
    list_("resourceFieldRef", this->resourceFieldRef, ::davit::detail::atomic);
    list_("secretKeyRef", this->secretKeyRef, ::davit::detail::atomic);
  }
};

struct EnvVar {
  ::davit::String name{};
  ::davit::String value{};
  ::davit::k8s::core_v1::EnvVarSource valueFrom = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EnvVar> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EnvVar> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("value", this->value);
    list_("valueFrom", this->valueFrom);
  }
};

struct ConfigMapEnvSource {
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ConfigMapEnvSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMapEnvSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct SecretEnvSource {
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecretEnvSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecretEnvSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct EnvFromSource {
  ::davit::k8s::core_v1::ConfigMapEnvSource configMapRef = ::davit::unset;
  ::davit::String prefix{};
  ::davit::k8s::core_v1::SecretEnvSource secretRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EnvFromSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EnvFromSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("configMapRef", this->configMapRef);
    list_("prefix", this->prefix);
    list_("secretRef", this->secretRef);
  }
};

struct ExecAction {
  ::std::vector<::std::string> command{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ExecAction> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ExecAction> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("command", this->command, ::davit::detail::atomic);
  }
};

struct HTTPHeader {
  ::davit::String name{};
  ::davit::String value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HTTPHeader> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HTTPHeader> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("value", this->value);
  }
};

struct HTTPGetAction {
  ::davit::String host{};
  ::std::vector<::davit::k8s::core_v1::HTTPHeader> httpHeaders{};
  ::davit::String path{};
  ::davit::IntOrString port{};
  ::davit::Enum<"HTTP", "HTTPS"> scheme{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HTTPGetAction> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HTTPGetAction> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("host", this->host);
    list_("httpHeaders", this->httpHeaders, ::davit::detail::atomic);
    list_("path", this->path);
    list_("port", this->port);
    list_("scheme", this->scheme);
  }
};

struct SleepAction {
  ::davit::Value<::std::int64_t> seconds{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SleepAction> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SleepAction> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("seconds", this->seconds);
  }
};

struct TCPSocketAction {
  ::davit::String host{};
  ::davit::IntOrString port{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TCPSocketAction> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TCPSocketAction> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("host", this->host);
    list_("port", this->port);
  }
};

struct LifecycleHandler {
  ::davit::k8s::core_v1::ExecAction exec = ::davit::unset;
  ::davit::k8s::core_v1::HTTPGetAction httpGet = ::davit::unset;
  ::davit::k8s::core_v1::SleepAction sleep = ::davit::unset;
  ::davit::k8s::core_v1::TCPSocketAction tcpSocket = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LifecycleHandler> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LifecycleHandler> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("exec", this->exec);
    list_("httpGet", this->httpGet);
    list_("sleep", this->sleep);
    list_("tcpSocket", this->tcpSocket);
  }
};

struct Lifecycle {
  ::davit::k8s::core_v1::LifecycleHandler postStart = ::davit::unset;
  ::davit::k8s::core_v1::LifecycleHandler preStop = ::davit::unset;
  ::davit::Enum<"SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT", "SIGKILL", "SIGPIPE", "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGRTMAX", "SIGRTMAX-1", "SIGRTMAX-10", "SIGRTMAX-11", "SIGRTMAX-12", "SIGRTMAX-13", "SIGRTMAX-14", "SIGRTMAX-2", "SIGRTMAX-3", "SIGRTMAX-4", "SIGRTMAX-5", "SIGRTMAX-6", "SIGRTMAX-7", "SIGRTMAX-8", "SIGRTMAX-9", "SIGRTMIN", "SIGRTMIN+1", "SIGRTMIN+10", "SIGRTMIN+11", "SIGRTMIN+12", "SIGRTMIN+13", "SIGRTMIN+14", "SIGRTMIN+15", "SIGRTMIN+2", "SIGRTMIN+3", "SIGRTMIN+4", "SIGRTMIN+5", "SIGRTMIN+6", "SIGRTMIN+7", "SIGRTMIN+8", "SIGRTMIN+9", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS", "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2", "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ"> stopSignal{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Lifecycle> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Lifecycle> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("postStart", this->postStart);
    list_("preStop", this->preStop);
    list_("stopSignal", this->stopSignal);
  }
};

struct GRPCAction {
  ::davit::Value<::std::int32_t> port{};
  ::davit::String service{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct GRPCAction> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct GRPCAction> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("port", this->port);
    list_("service", this->service);
  }
};

struct Probe {
  ::davit::k8s::core_v1::ExecAction exec = ::davit::unset;
  ::davit::Value<::std::int32_t> failureThreshold{};
  ::davit::k8s::core_v1::GRPCAction grpc = ::davit::unset;
  ::davit::k8s::core_v1::HTTPGetAction httpGet = ::davit::unset;
  ::davit::Value<::std::int32_t> initialDelaySeconds{};
  ::davit::Value<::std::int32_t> periodSeconds{};
  ::davit::Value<::std::int32_t> successThreshold{};
  ::davit::k8s::core_v1::TCPSocketAction tcpSocket = ::davit::unset;
  ::davit::Value<::std::int64_t> terminationGracePeriodSeconds{};
  ::davit::Value<::std::int32_t> timeoutSeconds{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Probe> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Probe> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("exec", this->exec);
    list_("failureThreshold", this->failureThreshold);
    list_("grpc", this->grpc);
    list_("httpGet", this->httpGet);
    list_("initialDelaySeconds", this->initialDelaySeconds);
    list_("periodSeconds", this->periodSeconds);
    list_("successThreshold", this->successThreshold);
    list_("tcpSocket", this->tcpSocket);
    list_("terminationGracePeriodSeconds", this->terminationGracePeriodSeconds);
    list_("timeoutSeconds", this->timeoutSeconds);
  }
};

struct ContainerPort {
  ::davit::Value<::std::int32_t> containerPort{};
  ::davit::String hostIP{};
  ::davit::Value<::std::int32_t> hostPort{};
  ::davit::String name{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerPort> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerPort> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerPort", this->containerPort);
    list_("hostIP", this->hostIP);
    list_("hostPort", this->hostPort);
    list_("name", this->name);
    list_("protocol", this->protocol);
  }
};

struct ContainerResizePolicy {
  ::davit::String resourceName{};
  ::davit::String restartPolicy{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerResizePolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerResizePolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("resourceName", this->resourceName);
    list_("restartPolicy", this->restartPolicy);
  }
};

struct ResourceClaim {
  ::davit::String name{};
  ::davit::String request{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceClaim> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceClaim> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("request", this->request);
  }
};

struct ResourceRequirements {
  ::std::vector<::davit::k8s::core_v1::ResourceClaim> claims{};
  ::davit::Map<::davit::Value<::davit::Quantity>> limits{};
  ::davit::Map<::davit::Value<::davit::Quantity>> requests{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceRequirements> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceRequirements> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("claims", this->claims);
    list_("limits", this->limits);
    list_("requests", this->requests);
  }
};

struct ContainerRestartRuleOnExitCodes {
  ::davit::String operator_{};
  ::std::vector<::davit::Value<::std::int32_t>> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerRestartRuleOnExitCodes> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerRestartRuleOnExitCodes> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("operator", this->operator_);
    list_("values", this->values);
  }
};

struct ContainerRestartRule {
  ::davit::String action{};
  ::davit::k8s::core_v1::ContainerRestartRuleOnExitCodes exitCodes = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerRestartRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerRestartRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("action", this->action);
    list_("exitCodes", this->exitCodes);
  }
};

struct AppArmorProfile {
  ::davit::String localhostProfile{};
  ::davit::Enum<"Localhost", "RuntimeDefault", "Unconfined"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AppArmorProfile> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AppArmorProfile> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("localhostProfile", this->localhostProfile);
    list_("type", this->type);
  }
};

struct Capabilities {
  ::std::vector<::std::string> add{};
  ::std::vector<::std::string> drop{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Capabilities> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Capabilities> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("add", this->add, ::davit::detail::atomic);
    list_("drop", this->drop, ::davit::detail::atomic);
  }
};

struct SELinuxOptions {
  ::davit::String level{};
  ::davit::String role{};
  ::davit::String type{};
  ::davit::String user{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SELinuxOptions> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SELinuxOptions> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("level", this->level);
    list_("role", this->role);
    list_("type", this->type);
    list_("user", this->user);
  }
};

struct SeccompProfile {
  ::davit::String localhostProfile{};
  ::davit::Enum<"Localhost", "RuntimeDefault", "Unconfined"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SeccompProfile> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SeccompProfile> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("localhostProfile", this->localhostProfile);
    list_("type", this->type);
  }
};

struct WindowsSecurityContextOptions {
  ::davit::String gmsaCredentialSpec{};
  ::davit::String gmsaCredentialSpecName{};
  ::davit::Value<bool> hostProcess{};
  ::davit::String runAsUserName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct WindowsSecurityContextOptions> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct WindowsSecurityContextOptions> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("gmsaCredentialSpec", this->gmsaCredentialSpec);
    list_("gmsaCredentialSpecName", this->gmsaCredentialSpecName);
    list_("hostProcess", this->hostProcess);
    list_("runAsUserName", this->runAsUserName);
  }
};

struct SecurityContext {
  ::davit::Value<bool> allowPrivilegeEscalation{};
  ::davit::k8s::core_v1::AppArmorProfile appArmorProfile = ::davit::unset;
  ::davit::k8s::core_v1::Capabilities capabilities = ::davit::unset;
  ::davit::Value<bool> privileged{};
  ::davit::Enum<"Default", "Unmasked"> procMount{};
  ::davit::Value<bool> readOnlyRootFilesystem{};
  ::davit::Value<::std::int64_t> runAsGroup{};
  ::davit::Value<bool> runAsNonRoot{};
  ::davit::Value<::std::int64_t> runAsUser{};
  ::davit::k8s::core_v1::SELinuxOptions seLinuxOptions = ::davit::unset;
  ::davit::k8s::core_v1::SeccompProfile seccompProfile = ::davit::unset;
  ::davit::k8s::core_v1::WindowsSecurityContextOptions windowsOptions = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecurityContext> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecurityContext> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("allowPrivilegeEscalation", this->allowPrivilegeEscalation);
    list_("appArmorProfile", this->appArmorProfile);
    list_("capabilities", this->capabilities);
    list_("privileged", this->privileged);
    list_("procMount", this->procMount);
    list_("readOnlyRootFilesystem", this->readOnlyRootFilesystem);
    list_("runAsGroup", this->runAsGroup);
    list_("runAsNonRoot", this->runAsNonRoot);
    list_("runAsUser", this->runAsUser);
    list_("seLinuxOptions", this->seLinuxOptions);
    list_("seccompProfile", this->seccompProfile);
    list_("windowsOptions", this->windowsOptions);
  }
};

struct VolumeDevice {
  ::davit::String devicePath{};
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeDevice> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeDevice> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("devicePath", this->devicePath);
    list_("name", this->name);
  }
};

struct VolumeMount {
  ::davit::String mountPath{};
  ::davit::Enum<"Bidirectional", "HostToContainer", "None"> mountPropagation{};
  ::davit::String name{};
  ::davit::Value<bool> readOnly{};
  ::davit::String recursiveReadOnly{};
  ::davit::String subPath{};
  ::davit::String subPathExpr{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeMount> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeMount> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("mountPath", this->mountPath);
    list_("mountPropagation", this->mountPropagation);
    list_("name", this->name);
    list_("readOnly", this->readOnly);
    list_("recursiveReadOnly", this->recursiveReadOnly);
    list_("subPath", this->subPath);
    list_("subPathExpr", this->subPathExpr);
  }
};

struct Container {
  ::std::vector<::std::string> args{};
  ::std::vector<::std::string> command{};
  ::std::vector<::davit::k8s::core_v1::EnvVar> env{};
  ::std::vector<::davit::k8s::core_v1::EnvFromSource> envFrom{};
  ::davit::String image{};
  ::davit::Enum<"Always", "IfNotPresent", "Never"> imagePullPolicy{};
  ::davit::k8s::core_v1::Lifecycle lifecycle = ::davit::unset;
  ::davit::k8s::core_v1::Probe livenessProbe = ::davit::unset;
  ::davit::String name{};
  ::std::vector<::davit::k8s::core_v1::ContainerPort> ports{};
  ::davit::k8s::core_v1::Probe readinessProbe = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::ContainerResizePolicy> resizePolicy{};
  ::davit::k8s::core_v1::ResourceRequirements resources = ::davit::unset;
  ::davit::String restartPolicy{};
  ::std::vector<::davit::k8s::core_v1::ContainerRestartRule> restartPolicyRules{};
  ::davit::k8s::core_v1::SecurityContext securityContext = ::davit::unset;
  ::davit::k8s::core_v1::Probe startupProbe = ::davit::unset;
  ::davit::Value<bool> stdin_{};
  ::davit::Value<bool> stdinOnce{};
  ::davit::String terminationMessagePath{};
  ::davit::Enum<"FallbackToLogsOnError", "File"> terminationMessagePolicy{};
  ::davit::Value<bool> tty{};
  ::std::vector<::davit::k8s::core_v1::VolumeDevice> volumeDevices{};
  ::std::vector<::davit::k8s::core_v1::VolumeMount> volumeMounts{};
  ::davit::String workingDir{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Container> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Container> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("args", this->args, ::davit::detail::atomic);
    list_("command", this->command, ::davit::detail::atomic);
    list_("env", this->env);
    list_("envFrom", this->envFrom, ::davit::detail::atomic);
    list_("image", this->image);
    list_("imagePullPolicy", this->imagePullPolicy);
    list_("lifecycle", this->lifecycle);
    list_("livenessProbe", this->livenessProbe);
    list_("name", this->name);
    list_("ports", this->ports);
    list_("readinessProbe", this->readinessProbe);
    list_("resizePolicy", this->resizePolicy, ::davit::detail::atomic);
    list_("resources", this->resources);
    list_("restartPolicy", this->restartPolicy);
    list_("restartPolicyRules", this->restartPolicyRules, ::davit::detail::atomic);
    list_("securityContext", this->securityContext);
    list_("startupProbe", this->startupProbe);
    list_("stdin", this->stdin_);
    list_("stdinOnce", this->stdinOnce);
    list_("terminationMessagePath", this->terminationMessagePath);
    list_("terminationMessagePolicy", this->terminationMessagePolicy);
    list_("tty", this->tty);
    list_("volumeDevices", this->volumeDevices);
    list_("volumeMounts", this->volumeMounts);
    list_("workingDir", this->workingDir);
  }
};

struct PodDNSConfigOption {
  ::davit::String name{};
  ::davit::String value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodDNSConfigOption> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodDNSConfigOption> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("value", this->value);
  }
};

struct PodDNSConfig {
  ::std::vector<::std::string> nameservers{};
  ::std::vector<::davit::k8s::core_v1::PodDNSConfigOption> options{};
  ::std::vector<::std::string> searches{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodDNSConfig> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodDNSConfig> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("nameservers", this->nameservers, ::davit::detail::atomic);
    list_("options", this->options, ::davit::detail::atomic);
    list_("searches", this->searches, ::davit::detail::atomic);
  }
};

struct EphemeralContainer {
  ::std::vector<::std::string> args{};
  ::std::vector<::std::string> command{};
  ::std::vector<::davit::k8s::core_v1::EnvVar> env{};
  ::std::vector<::davit::k8s::core_v1::EnvFromSource> envFrom{};
  ::davit::String image{};
  ::davit::Enum<"Always", "IfNotPresent", "Never"> imagePullPolicy{};
  ::davit::k8s::core_v1::Lifecycle lifecycle = ::davit::unset;
  ::davit::k8s::core_v1::Probe livenessProbe = ::davit::unset;
  ::davit::String name{};
  ::std::vector<::davit::k8s::core_v1::ContainerPort> ports{};
  ::davit::k8s::core_v1::Probe readinessProbe = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::ContainerResizePolicy> resizePolicy{};
  ::davit::k8s::core_v1::ResourceRequirements resources = ::davit::unset;
  ::davit::String restartPolicy{};
  ::std::vector<::davit::k8s::core_v1::ContainerRestartRule> restartPolicyRules{};
  ::davit::k8s::core_v1::SecurityContext securityContext = ::davit::unset;
  ::davit::k8s::core_v1::Probe startupProbe = ::davit::unset;
  ::davit::Value<bool> stdin_{};
  ::davit::Value<bool> stdinOnce{};
  ::davit::String targetContainerName{};
  ::davit::String terminationMessagePath{};
  ::davit::Enum<"FallbackToLogsOnError", "File"> terminationMessagePolicy{};
  ::davit::Value<bool> tty{};
  ::std::vector<::davit::k8s::core_v1::VolumeDevice> volumeDevices{};
  ::std::vector<::davit::k8s::core_v1::VolumeMount> volumeMounts{};
  ::davit::String workingDir{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EphemeralContainer> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EphemeralContainer> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("args", this->args, ::davit::detail::atomic);
    list_("command", this->command, ::davit::detail::atomic);
    list_("env", this->env);
    list_("envFrom", this->envFrom, ::davit::detail::atomic);
    list_("image", this->image);
    list_("imagePullPolicy", this->imagePullPolicy);
    list_("lifecycle", this->lifecycle);
    list_("livenessProbe", this->livenessProbe);
    list_("name", this->name);
    list_("ports", this->ports);
    list_("readinessProbe", this->readinessProbe);
    list_("resizePolicy", this->resizePolicy, ::davit::detail::atomic);
    list_("resources", this->resources);
    list_("restartPolicy", this->restartPolicy);
    list_("restartPolicyRules", this->restartPolicyRules, ::davit::detail::atomic);
    list_("securityContext", this->securityContext);
    list_("startupProbe", this->startupProbe);
    list_("stdin", this->stdin_);
    list_("stdinOnce", this->stdinOnce);
    list_("targetContainerName", this->targetContainerName);
    list_("terminationMessagePath", this->terminationMessagePath);
    list_("terminationMessagePolicy", this->terminationMessagePolicy);
    list_("tty", this->tty);
    list_("volumeDevices", this->volumeDevices);
    list_("volumeMounts", this->volumeMounts);
    list_("workingDir", this->workingDir);
  }
};

struct HostAlias {
  ::std::vector<::std::string> hostnames{};
  ::davit::String ip{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HostAlias> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HostAlias> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hostnames", this->hostnames, ::davit::detail::atomic);
    list_("ip", this->ip);
  }
};

struct LocalObjectReference {
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LocalObjectReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LocalObjectReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
  }
};

struct PodOS {
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodOS> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodOS> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
  }
};

struct PodReadinessGate {
  ::davit::String conditionType{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodReadinessGate> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodReadinessGate> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditionType", this->conditionType);
  }
};

struct PodResourceClaim {
  ::davit::String name{};
  ::davit::String resourceClaimName{};
  ::davit::String resourceClaimTemplateName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodResourceClaim> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodResourceClaim> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("resourceClaimName", this->resourceClaimName);
    list_("resourceClaimTemplateName", this->resourceClaimTemplateName);
  }
};

struct PodSchedulingGate {
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodSchedulingGate> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodSchedulingGate> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
  }
};

struct Sysctl {
  ::davit::String name{};
  ::davit::String value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Sysctl> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Sysctl> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("value", this->value);
  }
};

struct PodSecurityContext {
  ::davit::k8s::core_v1::AppArmorProfile appArmorProfile = ::davit::unset;
  ::davit::Value<::std::int64_t> fsGroup{};
  ::davit::Enum<"Always", "OnRootMismatch"> fsGroupChangePolicy{};
  ::davit::Value<::std::int64_t> runAsGroup{};
  ::davit::Value<bool> runAsNonRoot{};
  ::davit::Value<::std::int64_t> runAsUser{};
  ::davit::String seLinuxChangePolicy{};
  ::davit::k8s::core_v1::SELinuxOptions seLinuxOptions = ::davit::unset;
  ::davit::k8s::core_v1::SeccompProfile seccompProfile = ::davit::unset;
  ::std::vector<::davit::Value<::std::int64_t>> supplementalGroups{};
  ::davit::Enum<"Merge", "Strict"> supplementalGroupsPolicy{};
  ::std::vector<::davit::k8s::core_v1::Sysctl> sysctls{};
  ::davit::k8s::core_v1::WindowsSecurityContextOptions windowsOptions = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodSecurityContext> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodSecurityContext> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("appArmorProfile", this->appArmorProfile);
    list_("fsGroup", this->fsGroup);
    list_("fsGroupChangePolicy", this->fsGroupChangePolicy);
    list_("runAsGroup", this->runAsGroup);
    list_("runAsNonRoot", this->runAsNonRoot);
    list_("runAsUser", this->runAsUser);
    list_("seLinuxChangePolicy", this->seLinuxChangePolicy);
    list_("seLinuxOptions", this->seLinuxOptions);
    list_("seccompProfile", this->seccompProfile);
    list_("supplementalGroups", this->supplementalGroups, ::davit::detail::atomic);
    list_("supplementalGroupsPolicy", this->supplementalGroupsPolicy);
    list_("sysctls", this->sysctls, ::davit::detail::atomic);
    list_("windowsOptions", this->windowsOptions);
  }
};

struct Toleration {
  ::davit::Enum<"NoExecute", "NoSchedule", "PreferNoSchedule"> effect{};
  ::davit::String key{};
  ::davit::Enum<"Equal", "Exists"> operator_{};
  ::davit::Value<::std::int64_t> tolerationSeconds{};
  ::davit::String value{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Toleration> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Toleration> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("effect", this->effect);
    list_("key", this->key);
    list_("operator", this->operator_);
    list_("tolerationSeconds", this->tolerationSeconds);
    list_("value", this->value);
  }
};

struct TopologySpreadConstraint {
  ::davit::k8s::meta_v1::LabelSelector labelSelector = ::davit::unset;
  ::std::vector<::std::string> matchLabelKeys{};
  ::davit::Value<::std::int32_t> maxSkew{};
  ::davit::Value<::std::int32_t> minDomains{};
  ::davit::Enum<"Honor", "Ignore"> nodeAffinityPolicy{};
  ::davit::Enum<"Honor", "Ignore"> nodeTaintsPolicy{};
  ::davit::String topologyKey{};
  ::davit::Enum<"DoNotSchedule", "ScheduleAnyway"> whenUnsatisfiable{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TopologySpreadConstraint> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TopologySpreadConstraint> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("labelSelector", this->labelSelector, ::davit::detail::atomic);
    list_("matchLabelKeys", this->matchLabelKeys, ::davit::detail::atomic);
    list_("maxSkew", this->maxSkew);
    list_("minDomains", this->minDomains);
    list_("nodeAffinityPolicy", this->nodeAffinityPolicy);
    list_("nodeTaintsPolicy", this->nodeTaintsPolicy);
    list_("topologyKey", this->topologyKey);
    list_("whenUnsatisfiable", this->whenUnsatisfiable);
  }
};

struct AzureFileVolumeSource {
  ::davit::Value<bool> readOnly{};
  ::davit::String secretName{};
  ::davit::String shareName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AzureFileVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AzureFileVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("readOnly", this->readOnly);
    list_("secretName", this->secretName);
    list_("shareName", this->shareName);
  }
};

struct CephFSVolumeSource {
  ::std::vector<::std::string> monitors{};
  ::davit::String path{};
  ::davit::Value<bool> readOnly{};
  ::davit::String secretFile{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::String user{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CephFSVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CephFSVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("monitors", this->monitors, ::davit::detail::atomic);
    list_("path", this->path);
    list_("readOnly", this->readOnly);
    list_("secretFile", this->secretFile);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("user", this->user);
  }
};

struct CinderVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::String volumeID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CinderVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CinderVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("volumeID", this->volumeID);
  }
};

struct KeyToPath {
  ::davit::String key{};
  ::davit::Value<::std::int32_t> mode{};
  ::davit::String path{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct KeyToPath> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct KeyToPath> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("mode", this->mode);
    list_("path", this->path);
  }
};

struct ConfigMapVolumeSource {
  ::davit::Value<::std::int32_t> defaultMode{};
  ::std::vector<::davit::k8s::core_v1::KeyToPath> items{};
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ConfigMapVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMapVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("defaultMode", this->defaultMode);
    list_("items", this->items, ::davit::detail::atomic);
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct CSIVolumeSource {
  ::davit::String driver{};
  ::davit::String fsType{};
  ::davit::k8s::core_v1::LocalObjectReference nodePublishSecretRef = ::davit::unset;
  ::davit::Value<bool> readOnly{};
  ::davit::Map<::std::string> volumeAttributes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CSIVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSIVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("driver", this->driver);
    list_("fsType", this->fsType);
    list_("nodePublishSecretRef", this->nodePublishSecretRef, ::davit::detail::atomic);
    list_("readOnly", this->readOnly);
    list_("volumeAttributes", this->volumeAttributes);
  }
};

struct DownwardAPIVolumeFile {
  ::davit::k8s::core_v1::ObjectFieldSelector fieldRef = ::davit::unset;
  ::davit::Value<::std::int32_t> mode{};
  ::davit::String path{};
  ::davit::k8s::core_v1::ResourceFieldSelector resourceFieldRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DownwardAPIVolumeFile> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DownwardAPIVolumeFile> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fieldRef", this->fieldRef, ::davit::detail::atomic);
    list_("mode", this->mode);
    list_("path", this->path);
    list_("resourceFieldRef", this->resourceFieldRef, ::davit::detail::atomic);
  }
};

struct DownwardAPIVolumeSource {
  ::davit::Value<::std::int32_t> defaultMode{};
  ::std::vector<::davit::k8s::core_v1::DownwardAPIVolumeFile> items{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DownwardAPIVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DownwardAPIVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("defaultMode", this->defaultMode);
    list_("items", this->items, ::davit::detail::atomic);
  }
};

struct EmptyDirVolumeSource {
  ::davit::String medium{};
  ::davit::Value<::davit::Quantity> sizeLimit{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EmptyDirVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EmptyDirVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("medium", this->medium);
    list_("sizeLimit", this->sizeLimit);
  }
};

struct PersistentVolumeClaimTemplate {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeClaimSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeClaimTemplate> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaimTemplate> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct EphemeralVolumeSource {
  ::davit::k8s::core_v1::PersistentVolumeClaimTemplate volumeClaimTemplate = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EphemeralVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EphemeralVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("volumeClaimTemplate", this->volumeClaimTemplate);
  }
};

struct FlexVolumeSource {
  ::davit::String driver{};
  ::davit::String fsType{};
  ::davit::Map<::std::string> options{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct FlexVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct FlexVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("driver", this->driver);
    list_("fsType", this->fsType);
    list_("options", this->options);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
  }
};

struct GitRepoVolumeSource {
  ::davit::String directory{};
  ::davit::String repository{};
  ::davit::String revision{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct GitRepoVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct GitRepoVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("directory", this->directory);
    list_("repository", this->repository);
    list_("revision", this->revision);
  }
};

struct GlusterfsVolumeSource {
  ::davit::String endpoints{};
  ::davit::String path{};
  ::davit::Value<bool> readOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct GlusterfsVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct GlusterfsVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("endpoints", this->endpoints);
    list_("path", this->path);
    list_("readOnly", this->readOnly);
  }
};

struct ImageVolumeSource {
  ::davit::Enum<"Always", "IfNotPresent", "Never"> pullPolicy{};
  ::davit::String reference{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ImageVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ImageVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("pullPolicy", this->pullPolicy);
    list_("reference", this->reference);
  }
};

struct ISCSIVolumeSource {
  ::davit::Value<bool> chapAuthDiscovery{};
  ::davit::Value<bool> chapAuthSession{};
  ::davit::String fsType{};
  ::davit::String initiatorName{};
  ::davit::String iqn{};
  ::davit::String iscsiInterface{};
  ::davit::Value<::std::int32_t> lun{};
  ::std::vector<::std::string> portals{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::String targetPortal{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ISCSIVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ISCSIVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("chapAuthDiscovery", this->chapAuthDiscovery);
    list_("chapAuthSession", this->chapAuthSession);
    list_("fsType", this->fsType);
    list_("initiatorName", this->initiatorName);
    list_("iqn", this->iqn);
    list_("iscsiInterface", this->iscsiInterface);
    list_("lun", this->lun);
    list_("portals", this->portals, ::davit::detail::atomic);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("targetPortal", this->targetPortal);
  }
};

struct PersistentVolumeClaimVolumeSource {
  ::davit::String claimName{};
  ::davit::Value<bool> readOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PersistentVolumeClaimVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PersistentVolumeClaimVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("claimName", this->claimName);
    list_("readOnly", this->readOnly);
  }
};

struct ClusterTrustBundleProjection {
  ::davit::k8s::meta_v1::LabelSelector labelSelector = ::davit::unset;
  ::davit::String name{};
  ::davit::Value<bool> optional{};
  ::davit::String path{};
  ::davit::String signerName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ClusterTrustBundleProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ClusterTrustBundleProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("labelSelector", this->labelSelector, ::davit::detail::atomic);
    list_("name", this->name);
    list_("optional", this->optional);
    list_("path", this->path);
    list_("signerName", this->signerName);
  }
};

struct ConfigMapProjection {
  ::std::vector<::davit::k8s::core_v1::KeyToPath> items{};
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ConfigMapProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ConfigMapProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("items", this->items, ::davit::detail::atomic);
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct DownwardAPIProjection {
  ::std::vector<::davit::k8s::core_v1::DownwardAPIVolumeFile> items{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct DownwardAPIProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct DownwardAPIProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("items", this->items, ::davit::detail::atomic);
  }
};

struct PodCertificateProjection {
  ::davit::String certificateChainPath{};
  ::davit::String credentialBundlePath{};
  ::davit::String keyPath{};
  ::davit::String keyType{};
  ::davit::Value<::std::int32_t> maxExpirationSeconds{};
  ::davit::String signerName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodCertificateProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodCertificateProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("certificateChainPath", this->certificateChainPath);
    list_("credentialBundlePath", this->credentialBundlePath);
    list_("keyPath", this->keyPath);
    list_("keyType", this->keyType);
    list_("maxExpirationSeconds", this->maxExpirationSeconds);
    list_("signerName", this->signerName);
  }
};

struct SecretProjection {
  ::std::vector<::davit::k8s::core_v1::KeyToPath> items{};
  ::davit::String name{};
  ::davit::Value<bool> optional{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecretProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecretProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("items", this->items, ::davit::detail::atomic);
    list_("name", this->name);
    list_("optional", this->optional);
  }
};

struct ServiceAccountTokenProjection {
  ::davit::String audience{};
  ::davit::Value<::std::int64_t> expirationSeconds{};
  ::davit::String path{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceAccountTokenProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceAccountTokenProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("audience", this->audience);
    list_("expirationSeconds", this->expirationSeconds);
    list_("path", this->path);
  }
};

struct VolumeProjection {
  ::davit::k8s::core_v1::ClusterTrustBundleProjection clusterTrustBundle = ::davit::unset;
  ::davit::k8s::core_v1::ConfigMapProjection configMap = ::davit::unset;
  ::davit::k8s::core_v1::DownwardAPIProjection downwardAPI = ::davit::unset;
  ::davit::k8s::core_v1::PodCertificateProjection podCertificate = ::davit::unset;
  ::davit::k8s::core_v1::SecretProjection secret = ::davit::unset;
  ::davit::k8s::core_v1::ServiceAccountTokenProjection serviceAccountToken = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeProjection> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeProjection> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("clusterTrustBundle", this->clusterTrustBundle);
    list_("configMap", this->configMap);
    list_("downwardAPI", this->downwardAPI);
    list_("podCertificate", this->podCertificate);
    list_("secret", this->secret);
    list_("serviceAccountToken", this->serviceAccountToken);
  }
};

struct ProjectedVolumeSource {
  ::davit::Value<::std::int32_t> defaultMode{};
  ::std::vector<::davit::k8s::core_v1::VolumeProjection> sources{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ProjectedVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ProjectedVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("defaultMode", this->defaultMode);
    list_("sources", this->sources, ::davit::detail::atomic);
  }
};

struct RBDVolumeSource {
  ::davit::String fsType{};
  ::davit::String image{};
  ::davit::String keyring{};
  ::std::vector<::std::string> monitors{};
  ::davit::String pool{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::String user{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RBDVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RBDVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("image", this->image);
    list_("keyring", this->keyring);
    list_("monitors", this->monitors, ::davit::detail::atomic);
    list_("pool", this->pool);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("user", this->user);
  }
};

struct ScaleIOVolumeSource {
  ::davit::String fsType{};
  ::davit::String gateway{};
  ::davit::String protectionDomain{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::Value<bool> sslEnabled{};
  ::davit::String storageMode{};
  ::davit::String storagePool{};
  ::davit::String system{};
  ::davit::String volumeName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ScaleIOVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ScaleIOVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("gateway", this->gateway);
    list_("protectionDomain", this->protectionDomain);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("sslEnabled", this->sslEnabled);
    list_("storageMode", this->storageMode);
    list_("storagePool", this->storagePool);
    list_("system", this->system);
    list_("volumeName", this->volumeName);
  }
};

struct SecretVolumeSource {
  ::davit::Value<::std::int32_t> defaultMode{};
  ::std::vector<::davit::k8s::core_v1::KeyToPath> items{};
  ::davit::Value<bool> optional{};
  ::davit::String secretName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SecretVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SecretVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("defaultMode", this->defaultMode);
    list_("items", this->items, ::davit::detail::atomic);
    list_("optional", this->optional);
    list_("secretName", this->secretName);
  }
};

struct StorageOSVolumeSource {
  ::davit::String fsType{};
  ::davit::Value<bool> readOnly{};
  ::davit::k8s::core_v1::LocalObjectReference secretRef = ::davit::unset;
  ::davit::String volumeName{};
  ::davit::String volumeNamespace{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct StorageOSVolumeSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StorageOSVolumeSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("fsType", this->fsType);
    list_("readOnly", this->readOnly);
    list_("secretRef", this->secretRef, ::davit::detail::atomic);
    list_("volumeName", this->volumeName);
    list_("volumeNamespace", this->volumeNamespace);
  }
};

struct Volume {
  ::davit::k8s::core_v1::AWSElasticBlockStoreVolumeSource awsElasticBlockStore = ::davit::unset;
  ::davit::k8s::core_v1::AzureDiskVolumeSource azureDisk = ::davit::unset;
  ::davit::k8s::core_v1::AzureFileVolumeSource azureFile = ::davit::unset;
  ::davit::k8s::core_v1::CephFSVolumeSource cephfs = ::davit::unset;
  ::davit::k8s::core_v1::CinderVolumeSource cinder = ::davit::unset;
  ::davit::k8s::core_v1::ConfigMapVolumeSource configMap = ::davit::unset;
  ::davit::k8s::core_v1::CSIVolumeSource csi = ::davit::unset;
  ::davit::k8s::core_v1::DownwardAPIVolumeSource downwardAPI = ::davit::unset;
  ::davit::k8s::core_v1::EmptyDirVolumeSource emptyDir = ::davit::unset;
  ::davit::k8s::core_v1::EphemeralVolumeSource ephemeral = ::davit::unset;
  ::davit::k8s::core_v1::FCVolumeSource fc = ::davit::unset;
  ::davit::k8s::core_v1::FlexVolumeSource flexVolume = ::davit::unset;
  ::davit::k8s::core_v1::FlockerVolumeSource flocker = ::davit::unset;
  ::davit::k8s::core_v1::GCEPersistentDiskVolumeSource gcePersistentDisk = ::davit::unset;
  ::davit::k8s::core_v1::GitRepoVolumeSource gitRepo = ::davit::unset;
  ::davit::k8s::core_v1::GlusterfsVolumeSource glusterfs = ::davit::unset;
  ::davit::k8s::core_v1::HostPathVolumeSource hostPath = ::davit::unset;
  ::davit::k8s::core_v1::ImageVolumeSource image = ::davit::unset;
  ::davit::k8s::core_v1::ISCSIVolumeSource iscsi = ::davit::unset;
  ::davit::String name{};
  ::davit::k8s::core_v1::NFSVolumeSource nfs = ::davit::unset;
  ::davit::k8s::core_v1::PersistentVolumeClaimVolumeSource persistentVolumeClaim = ::davit::unset;
  ::davit::k8s::core_v1::PhotonPersistentDiskVolumeSource photonPersistentDisk = ::davit::unset;
  ::davit::k8s::core_v1::PortworxVolumeSource portworxVolume = ::davit::unset;
  ::davit::k8s::core_v1::ProjectedVolumeSource projected = ::davit::unset;
  ::davit::k8s::core_v1::QuobyteVolumeSource quobyte = ::davit::unset;
  ::davit::k8s::core_v1::RBDVolumeSource rbd = ::davit::unset;
  ::davit::k8s::core_v1::ScaleIOVolumeSource scaleIO = ::davit::unset;
  ::davit::k8s::core_v1::SecretVolumeSource secret = ::davit::unset;
  ::davit::k8s::core_v1::StorageOSVolumeSource storageos = ::davit::unset;
  ::davit::k8s::core_v1::VsphereVirtualDiskVolumeSource vsphereVolume = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Volume> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Volume> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("awsElasticBlockStore", this->awsElasticBlockStore);
    list_("azureDisk", this->azureDisk);
    list_("azureFile", this->azureFile);
    list_("cephfs", this->cephfs);
    list_("cinder", this->cinder);
    list_("configMap", this->configMap);
    list_("csi", this->csi);
    list_("downwardAPI", this->downwardAPI);
    list_("emptyDir", this->emptyDir);
    list_("ephemeral", this->ephemeral);
    list_("fc", this->fc);
    list_("flexVolume", this->flexVolume);
    list_("flocker", this->flocker);
    list_("gcePersistentDisk", this->gcePersistentDisk);
    list_("gitRepo", this->gitRepo);
    list_("glusterfs", this->glusterfs);
    list_("hostPath", this->hostPath);
    list_("image", this->image);
    list_("iscsi", this->iscsi);
    list_("name", this->name);
    list_("nfs", this->nfs);
    list_("persistentVolumeClaim", this->persistentVolumeClaim);
    list_("photonPersistentDisk", this->photonPersistentDisk);
    list_("portworxVolume", this->portworxVolume);
    list_("projected", this->projected);
    list_("quobyte", this->quobyte);
    list_("rbd", this->rbd);
    list_("scaleIO", this->scaleIO);
    list_("secret", this->secret);
    list_("storageos", this->storageos);
    list_("vsphereVolume", this->vsphereVolume);
  }
};

struct PodSpec {
  ::davit::Value<::std::int64_t> activeDeadlineSeconds{};
  ::davit::k8s::core_v1::Affinity affinity = ::davit::unset;
  ::davit::Value<bool> automountServiceAccountToken{};
  ::std::vector<::davit::k8s::core_v1::Container> containers{};
  ::davit::k8s::core_v1::PodDNSConfig dnsConfig = ::davit::unset;
  ::davit::Enum<"ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"> dnsPolicy{};
  ::davit::Value<bool> enableServiceLinks{};
  ::std::vector<::davit::k8s::core_v1::EphemeralContainer> ephemeralContainers{};
  ::std::vector<::davit::k8s::core_v1::HostAlias> hostAliases{};
  ::davit::Value<bool> hostIPC{};
  ::davit::Value<bool> hostNetwork{};
  ::davit::Value<bool> hostPID{};
  ::davit::Value<bool> hostUsers{};
  ::davit::String hostname{};
  ::davit::String hostnameOverride{};
  ::std::vector<::davit::k8s::core_v1::LocalObjectReference> imagePullSecrets{};
  ::std::vector<::davit::k8s::core_v1::Container> initContainers{};
  ::davit::String nodeName{};
  ::davit::Map<::std::string> nodeSelector{};
  ::davit::k8s::core_v1::PodOS os = ::davit::unset;
  ::davit::Map<::davit::Value<::davit::Quantity>> overhead{};
  ::davit::Enum<"Never", "PreemptLowerPriority"> preemptionPolicy{};
  ::davit::Value<::std::int32_t> priority{};
  ::davit::String priorityClassName{};
  ::std::vector<::davit::k8s::core_v1::PodReadinessGate> readinessGates{};
  ::std::vector<::davit::k8s::core_v1::PodResourceClaim> resourceClaims{};
  ::davit::k8s::core_v1::ResourceRequirements resources = ::davit::unset;
  ::davit::Enum<"Always", "Never", "OnFailure"> restartPolicy{};
  ::davit::String runtimeClassName{};
  ::davit::String schedulerName{};
  ::std::vector<::davit::k8s::core_v1::PodSchedulingGate> schedulingGates{};
  ::davit::k8s::core_v1::PodSecurityContext securityContext = ::davit::unset;
  ::davit::String serviceAccount{};
  ::davit::String serviceAccountName{};
  ::davit::Value<bool> setHostnameAsFQDN{};
  ::davit::Value<bool> shareProcessNamespace{};
  ::davit::String subdomain{};
  ::davit::Value<::std::int64_t> terminationGracePeriodSeconds{};
  ::std::vector<::davit::k8s::core_v1::Toleration> tolerations{};
  ::std::vector<::davit::k8s::core_v1::TopologySpreadConstraint> topologySpreadConstraints{};
  ::std::vector<::davit::k8s::core_v1::Volume> volumes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("activeDeadlineSeconds", this->activeDeadlineSeconds);
    list_("affinity", this->affinity);
    list_("automountServiceAccountToken", this->automountServiceAccountToken);
    list_("containers", this->containers);
    list_("dnsConfig", this->dnsConfig);
    list_("dnsPolicy", this->dnsPolicy);
    list_("enableServiceLinks", this->enableServiceLinks);
    list_("ephemeralContainers", this->ephemeralContainers);
    list_("hostAliases", this->hostAliases);
    list_("hostIPC", this->hostIPC);
    list_("hostNetwork", this->hostNetwork);
    list_("hostPID", this->hostPID);
    list_("hostUsers", this->hostUsers);
    list_("hostname", this->hostname);
    list_("hostnameOverride", this->hostnameOverride);
    list_("imagePullSecrets", this->imagePullSecrets);
    list_("initContainers", this->initContainers);
    list_("nodeName", this->nodeName);
    list_("nodeSelector", this->nodeSelector, ::davit::detail::atomic);
    list_("os", this->os);
    list_("overhead", this->overhead);
    list_("preemptionPolicy", this->preemptionPolicy);
    list_("priority", this->priority);
    list_("priorityClassName", this->priorityClassName);
    list_("readinessGates", this->readinessGates, ::davit::detail::atomic);
    list_("resourceClaims", this->resourceClaims);
    list_("resources", this->resources);
    list_("restartPolicy", this->restartPolicy);
    list_("runtimeClassName", this->runtimeClassName);
    list_("schedulerName", this->schedulerName);
    list_("schedulingGates", this->schedulingGates);
    list_("securityContext", this->securityContext);
    list_("serviceAccount", this->serviceAccount);
    list_("serviceAccountName", this->serviceAccountName);
    list_("setHostnameAsFQDN", this->setHostnameAsFQDN);
    list_("shareProcessNamespace", this->shareProcessNamespace);
    list_("subdomain", this->subdomain);
    list_("terminationGracePeriodSeconds", this->terminationGracePeriodSeconds);
    list_("tolerations", this->tolerations, ::davit::detail::atomic);
    list_("topologySpreadConstraints", this->topologySpreadConstraints);
    list_("volumes", this->volumes);
  }
};

struct PodCondition {
  ::davit::Value<::davit::Time> lastProbeTime{};
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastProbeTime", this->lastProbeTime);
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("observedGeneration", this->observedGeneration);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct ResourceHealth {
  ::davit::String health{};
  ::davit::String resourceID{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceHealth> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceHealth> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("health", this->health);
    list_("resourceID", this->resourceID);
  }
};

struct ResourceStatus {
  ::davit::String name{};
  ::std::vector<::davit::k8s::core_v1::ResourceHealth> resources{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("resources", this->resources);
  }
};

struct ContainerStateRunning {
  ::davit::Value<::davit::Time> startedAt{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerStateRunning> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerStateRunning> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("startedAt", this->startedAt);
  }
};

struct ContainerStateTerminated {
  ::davit::String containerID{};
  ::davit::Value<::std::int32_t> exitCode{};
  ::davit::Value<::davit::Time> finishedAt{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::Value<::std::int32_t> signal{};
  ::davit::Value<::davit::Time> startedAt{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerStateTerminated> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerStateTerminated> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerID", this->containerID);
    list_("exitCode", this->exitCode);
    list_("finishedAt", this->finishedAt);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("signal", this->signal);
    list_("startedAt", this->startedAt);
  }
};

struct ContainerStateWaiting {
  ::davit::String message{};
  ::davit::String reason{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerStateWaiting> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerStateWaiting> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("message", this->message);
    list_("reason", this->reason);
  }
};

struct ContainerState {
  ::davit::k8s::core_v1::ContainerStateRunning running = ::davit::unset;
  ::davit::k8s::core_v1::ContainerStateTerminated terminated = ::davit::unset;
  ::davit::k8s::core_v1::ContainerStateWaiting waiting = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerState> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerState> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("running", this->running);
    list_("terminated", this->terminated);
    list_("waiting", this->waiting);
  }
};

struct LinuxContainerUser {
  ::davit::Value<::std::int64_t> gid{};
  ::std::vector<::davit::Value<::std::int64_t>> supplementalGroups{};
  ::davit::Value<::std::int64_t> uid{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LinuxContainerUser> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LinuxContainerUser> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("gid", this->gid);
    list_("supplementalGroups", this->supplementalGroups, ::davit::detail::atomic);
    list_("uid", this->uid);
  }
};

struct ContainerUser {
  ::davit::k8s::core_v1::LinuxContainerUser linux_ = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerUser> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerUser> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("linux", this->linux_);
  }
};

struct VolumeMountStatus {
  ::davit::String mountPath{};
  ::davit::String name{};
  ::davit::Value<bool> readOnly{};
  ::davit::String recursiveReadOnly{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeMountStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeMountStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("mountPath", this->mountPath);
    list_("name", this->name);
    list_("readOnly", this->readOnly);
    list_("recursiveReadOnly", this->recursiveReadOnly);
  }
};

struct ContainerStatus {
  ::davit::Map<::davit::Value<::davit::Quantity>> allocatedResources{};
  ::std::vector<::davit::k8s::core_v1::ResourceStatus> allocatedResourcesStatus{};
  ::davit::String containerID{};
  ::davit::String image{};
  ::davit::String imageID{};
  ::davit::k8s::core_v1::ContainerState lastState = ::davit::unset;
  ::davit::String name{};
  ::davit::Value<bool> ready{};
  ::davit::k8s::core_v1::ResourceRequirements resources = ::davit::unset;
  ::davit::Value<::std::int32_t> restartCount{};
  ::davit::Value<bool> started{};
  ::davit::k8s::core_v1::ContainerState state = ::davit::unset;
  ::davit::Enum<"SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT", "SIGKILL", "SIGPIPE", "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGRTMAX", "SIGRTMAX-1", "SIGRTMAX-10", "SIGRTMAX-11", "SIGRTMAX-12", "SIGRTMAX-13", "SIGRTMAX-14", "SIGRTMAX-2", "SIGRTMAX-3", "SIGRTMAX-4", "SIGRTMAX-5", "SIGRTMAX-6", "SIGRTMAX-7", "SIGRTMAX-8", "SIGRTMAX-9", "SIGRTMIN", "SIGRTMIN+1", "SIGRTMIN+10", "SIGRTMIN+11", "SIGRTMIN+12", "SIGRTMIN+13", "SIGRTMIN+14", "SIGRTMIN+15", "SIGRTMIN+2", "SIGRTMIN+3", "SIGRTMIN+4", "SIGRTMIN+5", "SIGRTMIN+6", "SIGRTMIN+7", "SIGRTMIN+8", "SIGRTMIN+9", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS", "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2", "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ"> stopSignal{};
  ::davit::k8s::core_v1::ContainerUser user = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::VolumeMountStatus> volumeMounts{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("allocatedResources", this->allocatedResources);
    list_("allocatedResourcesStatus", this->allocatedResourcesStatus);
    list_("containerID", this->containerID);
    list_("image", this->image);
    list_("imageID", this->imageID);
    list_("lastState", this->lastState);
    list_("name", this->name);
    list_("ready", this->ready);
    list_("resources", this->resources);
    list_("restartCount", this->restartCount);
    list_("started", this->started);
    list_("state", this->state);
    list_("stopSignal", this->stopSignal);
    list_("user", this->user);
    list_("volumeMounts", this->volumeMounts);
  }
};

struct ContainerExtendedResourceRequest {
  ::davit::String containerName{};
  ::davit::String requestName{};
  ::davit::String resourceName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ContainerExtendedResourceRequest> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ContainerExtendedResourceRequest> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("containerName", this->containerName);
    list_("requestName", this->requestName);
    list_("resourceName", this->resourceName);
  }
};

struct PodExtendedResourceClaimStatus {
  ::std::vector<::davit::k8s::core_v1::ContainerExtendedResourceRequest> requestMappings{};
  ::davit::String resourceClaimName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodExtendedResourceClaimStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodExtendedResourceClaimStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("requestMappings", this->requestMappings, ::davit::detail::atomic);
    list_("resourceClaimName", this->resourceClaimName);
  }
};

struct HostIP {
  ::davit::String ip{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HostIP> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HostIP> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ip", this->ip);
  }
};

struct PodIP {
  ::davit::String ip{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodIP> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodIP> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ip", this->ip);
  }
};

struct PodResourceClaimStatus {
  ::davit::String name{};
  ::davit::String resourceClaimName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodResourceClaimStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodResourceClaimStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("resourceClaimName", this->resourceClaimName);
  }
};

struct PodStatus {
  ::std::vector<::davit::k8s::core_v1::PodCondition> conditions{};
  ::std::vector<::davit::k8s::core_v1::ContainerStatus> containerStatuses{};
  ::std::vector<::davit::k8s::core_v1::ContainerStatus> ephemeralContainerStatuses{};
  ::davit::k8s::core_v1::PodExtendedResourceClaimStatus extendedResourceClaimStatus = ::davit::unset;
  ::davit::String hostIP{};
  ::std::vector<::davit::k8s::core_v1::HostIP> hostIPs{};
  ::std::vector<::davit::k8s::core_v1::ContainerStatus> initContainerStatuses{};
  ::davit::String message{};
  ::davit::String nominatedNodeName{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Enum<"Failed", "Pending", "Running", "Succeeded", "Unknown"> phase{};
  ::davit::String podIP{};
  ::std::vector<::davit::k8s::core_v1::PodIP> podIPs{};
  ::davit::Enum<"BestEffort", "Burstable", "Guaranteed"> qosClass{};
  ::davit::String reason{};
  ::davit::String resize{};
  ::std::vector<::davit::k8s::core_v1::PodResourceClaimStatus> resourceClaimStatuses{};
  ::davit::Value<::davit::Time> startTime{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("containerStatuses", this->containerStatuses, ::davit::detail::atomic);
    list_("ephemeralContainerStatuses", this->ephemeralContainerStatuses, ::davit::detail::atomic);
    list_("extendedResourceClaimStatus", this->extendedResourceClaimStatus);
    list_("hostIP", this->hostIP);
    list_("hostIPs", this->hostIPs, ::davit::detail::atomic);
    list_("initContainerStatuses", this->initContainerStatuses, ::davit::detail::atomic);
    list_("message", this->message);
    list_("nominatedNodeName", this->nominatedNodeName);
    list_("observedGeneration", this->observedGeneration);
    list_("phase", this->phase);
    list_("podIP", this->podIP);
    list_("podIPs", this->podIPs);
    list_("qosClass", this->qosClass);
    list_("reason", this->reason);
    list_("resize", this->resize);
    list_("resourceClaimStatuses", this->resourceClaimStatuses);
    list_("startTime", this->startTime);
  }
};

struct Pod {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PodSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::PodStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Pod", "pods", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::PodSpec;
  using Status = ::davit::k8s::core_v1::PodStatus;
  template <class Self_ = struct Pod> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Pod> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct PodTemplateSpec {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PodSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PodTemplateSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodTemplateSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct PodTemplate {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "PodTemplate", "podtemplates", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct PodTemplate> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PodTemplate> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("template", this->template_);
  }
};

struct ReplicationControllerSpec {
  ::davit::Value<::std::int32_t> minReadySeconds{};
  ::davit::Value<::std::int32_t> replicas{};
  ::davit::Map<::std::string> selector{};
  ::davit::k8s::core_v1::PodTemplateSpec template_ = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicationControllerSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicationControllerSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("minReadySeconds", this->minReadySeconds);
    list_("replicas", this->replicas);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("template", this->template_);
  }
};

struct ReplicationControllerCondition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicationControllerCondition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicationControllerCondition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

struct ReplicationControllerStatus {
  ::davit::Value<::std::int32_t> availableReplicas{};
  ::std::vector<::davit::k8s::core_v1::ReplicationControllerCondition> conditions{};
  ::davit::Value<::std::int32_t> fullyLabeledReplicas{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::Value<::std::int32_t> readyReplicas{};
  ::davit::Value<::std::int32_t> replicas{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ReplicationControllerStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicationControllerStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("availableReplicas", this->availableReplicas);
    list_("conditions", this->conditions);
    list_("fullyLabeledReplicas", this->fullyLabeledReplicas);
    list_("observedGeneration", this->observedGeneration);
    list_("readyReplicas", this->readyReplicas);
    list_("replicas", this->replicas);
  }
};

struct ReplicationController {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::ReplicationControllerSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::ReplicationControllerStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "ReplicationController", "replicationcontrollers", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::ReplicationControllerSpec;
  using Status = ::davit::k8s::core_v1::ReplicationControllerStatus;
  template <class Self_ = struct ReplicationController> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ReplicationController> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct ScopedResourceSelectorRequirement {
  ::davit::Enum<"DoesNotExist", "Exists", "In", "NotIn"> operator_{};
  ::davit::Enum<"BestEffort", "CrossNamespacePodAffinity", "NotBestEffort", "NotTerminating", "PriorityClass", "Terminating", "VolumeAttributesClass"> scopeName{};
  ::std::vector<::std::string> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ScopedResourceSelectorRequirement> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ScopedResourceSelectorRequirement> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("operator", this->operator_);
    list_("scopeName", this->scopeName);
    list_("values", this->values, ::davit::detail::atomic);
  }
};

struct ScopeSelector {
  ::std::vector<::davit::k8s::core_v1::ScopedResourceSelectorRequirement> matchExpressions{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ScopeSelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ScopeSelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("matchExpressions", this->matchExpressions, ::davit::detail::atomic);
  }
};

struct ResourceQuotaSpec {
  ::davit::Map<::davit::Value<::davit::Quantity>> hard{};
  ::davit::k8s::core_v1::ScopeSelector scopeSelector = ::davit::unset;
  ::std::vector<::davit::Enum<"BestEffort", "CrossNamespacePodAffinity", "NotBestEffort", "NotTerminating", "PriorityClass", "Terminating", "VolumeAttributesClass">> scopes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceQuotaSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceQuotaSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hard", this->hard);
    list_("scopeSelector", this->scopeSelector, ::davit::detail::atomic);
    list_("scopes", this->scopes, ::davit::detail::atomic);
  }
};

struct ResourceQuotaStatus {
  ::davit::Map<::davit::Value<::davit::Quantity>> hard{};
  ::davit::Map<::davit::Value<::davit::Quantity>> used{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ResourceQuotaStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceQuotaStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hard", this->hard);
    list_("used", this->used);
  }
};

struct ResourceQuota {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::ResourceQuotaSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::ResourceQuotaStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "ResourceQuota", "resourcequotas", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::ResourceQuotaSpec;
  using Status = ::davit::k8s::core_v1::ResourceQuotaStatus;
  template <class Self_ = struct ResourceQuota> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ResourceQuota> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct Secret {
  ::davit::Map<::davit::Bytes> data{};
  ::davit::Value<bool> immutable{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::Map<::std::string> stringData{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Secret", "secrets", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct Secret> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Secret> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("data", this->data);
    list_("immutable", this->immutable);
    list_("metadata", this->metadata);
    list_("stringData", this->stringData);
    list_("type", this->type);
  }
};

struct ServicePort {
  ::davit::String appProtocol{};
  ::davit::String name{};
  ::davit::Value<::std::int32_t> nodePort{};
  ::davit::Value<::std::int32_t> port{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};
  ::davit::IntOrString targetPort{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServicePort> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServicePort> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("appProtocol", this->appProtocol);
    list_("name", this->name);
    list_("nodePort", this->nodePort);
    list_("port", this->port);
    list_("protocol", this->protocol);
    list_("targetPort", this->targetPort);
  }
};

struct ClientIPConfig {
  ::davit::Value<::std::int32_t> timeoutSeconds{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ClientIPConfig> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ClientIPConfig> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("timeoutSeconds", this->timeoutSeconds);
  }
};

struct SessionAffinityConfig {
  ::davit::k8s::core_v1::ClientIPConfig clientIP = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct SessionAffinityConfig> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct SessionAffinityConfig> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("clientIP", this->clientIP);
  }
};

struct ServiceSpec {
  ::davit::Value<bool> allocateLoadBalancerNodePorts{};
  ::davit::String clusterIP{};
  ::std::vector<::std::string> clusterIPs{};
  ::std::vector<::std::string> externalIPs{};
  ::davit::String externalName{};
  ::davit::Enum<"Cluster", "Local"> externalTrafficPolicy{};
  ::davit::Value<::std::int32_t> healthCheckNodePort{};
  ::davit::Enum<"Cluster", "Local"> internalTrafficPolicy{};
  ::std::vector<::davit::Enum<"", "IPv4", "IPv6">> ipFamilies{};
  ::davit::Enum<"PreferDualStack", "RequireDualStack", "SingleStack"> ipFamilyPolicy{};
  ::davit::String loadBalancerClass{};
  ::davit::String loadBalancerIP{};
  ::std::vector<::std::string> loadBalancerSourceRanges{};
  ::std::vector<::davit::k8s::core_v1::ServicePort> ports{};
  ::davit::Value<bool> publishNotReadyAddresses{};
  ::davit::Map<::std::string> selector{};
  ::davit::Enum<"ClientIP", "None"> sessionAffinity{};
  ::davit::k8s::core_v1::SessionAffinityConfig sessionAffinityConfig = ::davit::unset;
  ::davit::String trafficDistribution{};
  ::davit::Enum<"ClusterIP", "ExternalName", "LoadBalancer", "NodePort"> type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("allocateLoadBalancerNodePorts", this->allocateLoadBalancerNodePorts);
    list_("clusterIP", this->clusterIP);
    list_("clusterIPs", this->clusterIPs, ::davit::detail::atomic);
    list_("externalIPs", this->externalIPs, ::davit::detail::atomic);
    list_("externalName", this->externalName);
    list_("externalTrafficPolicy", this->externalTrafficPolicy);
    list_("healthCheckNodePort", this->healthCheckNodePort);
    list_("internalTrafficPolicy", this->internalTrafficPolicy);
    list_("ipFamilies", this->ipFamilies, ::davit::detail::atomic);
    list_("ipFamilyPolicy", this->ipFamilyPolicy);
    list_("loadBalancerClass", this->loadBalancerClass);
    list_("loadBalancerIP", this->loadBalancerIP);
    list_("loadBalancerSourceRanges", this->loadBalancerSourceRanges, ::davit::detail::atomic);
    list_("ports", this->ports);
    list_("publishNotReadyAddresses", this->publishNotReadyAddresses);
    list_("selector", this->selector, ::davit::detail::atomic);
    list_("sessionAffinity", this->sessionAffinity);
    list_("sessionAffinityConfig", this->sessionAffinityConfig);
    list_("trafficDistribution", this->trafficDistribution);
    list_("type", this->type);
  }
};

struct PortStatus {
  ::davit::String error{};
  ::davit::Value<::std::int32_t> port{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PortStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PortStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("error", this->error);
    list_("port", this->port);
    list_("protocol", this->protocol);
  }
};

struct LoadBalancerIngress {
  ::davit::String hostname{};
  ::davit::String ip{};
  ::davit::String ipMode{};
  ::std::vector<::davit::k8s::core_v1::PortStatus> ports{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LoadBalancerIngress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LoadBalancerIngress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hostname", this->hostname);
    list_("ip", this->ip);
    list_("ipMode", this->ipMode);
    list_("ports", this->ports, ::davit::detail::atomic);
  }
};

struct LoadBalancerStatus {
  ::std::vector<::davit::k8s::core_v1::LoadBalancerIngress> ingress{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LoadBalancerStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LoadBalancerStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ingress", this->ingress, ::davit::detail::atomic);
  }
};

struct ServiceStatus {
  ::std::vector<::davit::k8s::meta_v1::Condition> conditions{};
  ::davit::k8s::core_v1::LoadBalancerStatus loadBalancer = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
    list_("loadBalancer", this->loadBalancer);
  }
};

struct Service {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::core_v1::ServiceSpec spec = ::davit::unset;
  ::davit::k8s::core_v1::ServiceStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "Service", "services", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::core_v1::ServiceSpec;
  using Status = ::davit::k8s::core_v1::ServiceStatus;
  template <class Self_ = struct Service> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Service> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct ServiceAccount {
  ::davit::Value<bool> automountServiceAccountToken{};
  ::std::vector<::davit::k8s::core_v1::LocalObjectReference> imagePullSecrets{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::davit::k8s::core_v1::ObjectReference> secrets{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"v1", "ServiceAccount", "serviceaccounts", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ServiceAccount> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceAccount> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("automountServiceAccountToken", this->automountServiceAccountToken);
    list_("imagePullSecrets", this->imagePullSecrets, ::davit::detail::atomic);
    list_("metadata", this->metadata);
    list_("secrets", this->secrets);
  }
};

struct TopologySelectorLabelRequirement {
  ::davit::String key{};
  ::std::vector<::std::string> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TopologySelectorLabelRequirement> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TopologySelectorLabelRequirement> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("values", this->values, ::davit::detail::atomic);
  }
};

struct TopologySelectorTerm {
  ::std::vector<::davit::k8s::core_v1::TopologySelectorLabelRequirement> matchLabelExpressions{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TopologySelectorTerm> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TopologySelectorTerm> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("matchLabelExpressions", this->matchLabelExpressions, ::davit::detail::atomic);
  }
};

}

// NOLINTEND
