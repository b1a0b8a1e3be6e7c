// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/core_v1.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline networking_v1 {

using ::davit::detail::operator==;

struct ParentReference {
  ::davit::String group{};
  ::davit::String name{};
  ::davit::String namespace_{};
  ::davit::String resource{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ParentReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ParentReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("group", this->group);
    list_("name", this->name);
    list_("namespace", this->namespace_);
    list_("resource", this->resource);
  }
};

struct IPAddressSpec {
  ::davit::k8s::networking_v1::ParentReference parentRef = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IPAddressSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IPAddressSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("parentRef", this->parentRef);
  }
};

struct IPAddress {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::networking_v1::IPAddressSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"networking.k8s.io/v1", "IPAddress", "ipaddresses", true};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::networking_v1::IPAddressSpec;
  template <class Self_ = struct IPAddress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IPAddress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct ServiceBackendPort {
  ::davit::String name{};
  ::davit::Value<::std::int32_t> number{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceBackendPort> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceBackendPort> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("number", this->number);
  }
};

struct IngressServiceBackend {
  ::davit::String name{};
  ::davit::k8s::networking_v1::ServiceBackendPort port = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressServiceBackend> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressServiceBackend> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
    list_("port", this->port, ::davit::detail::atomic);
  }
};

struct IngressBackend {
  ::davit::k8s::core_v1::TypedLocalObjectReference resource = ::davit::unset;
  ::davit::k8s::networking_v1::IngressServiceBackend service = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressBackend> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressBackend> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("resource", this->resource, ::davit::detail::atomic);
    list_("service", this->service);
  }
};

struct HTTPIngressPath {
  ::davit::k8s::networking_v1::IngressBackend backend = ::davit::unset;
  ::davit::String path{};
  ::davit::Enum<"Exact", "ImplementationSpecific", "Prefix"> pathType{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HTTPIngressPath> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HTTPIngressPath> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("backend", this->backend);
    list_("path", this->path);
    list_("pathType", this->pathType);
  }
};

struct HTTPIngressRuleValue {
  ::std::vector<::davit::k8s::networking_v1::HTTPIngressPath> paths{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct HTTPIngressRuleValue> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct HTTPIngressRuleValue> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("paths", this->paths, ::davit::detail::atomic);
  }
};

struct IngressRule {
  ::davit::String host{};
  ::davit::k8s::networking_v1::HTTPIngressRuleValue http = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("host", this->host);
    list_("http", this->http);
  }
};

struct IngressTLS {
  ::std::vector<::std::string> hosts{};
  ::davit::String secretName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressTLS> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressTLS> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hosts", this->hosts, ::davit::detail::atomic);
    list_("secretName", this->secretName);
  }
};

struct IngressSpec {
  ::davit::k8s::networking_v1::IngressBackend defaultBackend = ::davit::unset;
  ::davit::String ingressClassName{};
  ::std::vector<::davit::k8s::networking_v1::IngressRule> rules{};
  ::std::vector<::davit::k8s::networking_v1::IngressTLS> tls{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("defaultBackend", this->defaultBackend);
    list_("ingressClassName", this->ingressClassName);
    list_("rules", this->rules, ::davit::detail::atomic);
    list_("tls", this->tls, ::davit::detail::atomic);
  }
};

struct IngressPortStatus {
  ::davit::String error{};
  ::davit::Value<::std::int32_t> port{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressPortStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressPortStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("error", this->error);
    list_("port", this->port);
    list_("protocol", this->protocol);
  }
};

struct IngressLoadBalancerIngress {
  ::davit::String hostname{};
  ::davit::String ip{};
  ::std::vector<::davit::k8s::networking_v1::IngressPortStatus> ports{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressLoadBalancerIngress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressLoadBalancerIngress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("hostname", this->hostname);
    list_("ip", this->ip);
    list_("ports", this->ports, ::davit::detail::atomic);
  }
};

struct IngressLoadBalancerStatus {
  ::std::vector<::davit::k8s::networking_v1::IngressLoadBalancerIngress> ingress{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressLoadBalancerStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressLoadBalancerStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ingress", this->ingress, ::davit::detail::atomic);
  }
};

struct IngressStatus {
  ::davit::k8s::networking_v1::IngressLoadBalancerStatus loadBalancer = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("loadBalancer", this->loadBalancer);
  }
};

struct Ingress {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::networking_v1::IngressSpec spec = ::davit::unset;
  ::davit::k8s::networking_v1::IngressStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"networking.k8s.io/v1", "Ingress", "ingresses", false};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::networking_v1::IngressSpec;
  using Status = ::davit::k8s::networking_v1::IngressStatus;
  template <class Self_ = struct Ingress> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Ingress> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct IngressClassParametersReference {
  ::davit::String apiGroup{};
  ::davit::String kind{};
  ::davit::String name{};
  ::davit::String namespace_{};
  ::davit::String scope{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressClassParametersReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressClassParametersReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroup", this->apiGroup);
    list_("kind", this->kind);
    list_("name", this->name);
    list_("namespace", this->namespace_);
    list_("scope", this->scope);
  }
};

struct IngressClassSpec {
  ::davit::String controller{};
  ::davit::k8s::networking_v1::IngressClassParametersReference parameters = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IngressClassSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressClassSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("controller", this->controller);
    list_("parameters", this->parameters);
  }
};

struct IngressClass {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::networking_v1::IngressClassSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"networking.k8s.io/v1", "IngressClass", "ingressclasses", true};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::networking_v1::IngressClassSpec;
  template <class Self_ = struct IngressClass> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IngressClass> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct NetworkPolicyPort {
  ::davit::Value<::std::int32_t> endPort{};
  ::davit::IntOrString port{};
  ::davit::Enum<"SCTP", "TCP", "UDP"> protocol{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NetworkPolicyPort> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicyPort> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("endPort", this->endPort);
    list_("port", this->port);
    list_("protocol", this->protocol);
  }
};

struct IPBlock {
  ::davit::String cidr{};
  ::std::vector<::std::string> except{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct IPBlock> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct IPBlock> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("cidr", this->cidr);
    list_("except", this->except, ::davit::detail::atomic);
  }
};

struct NetworkPolicyPeer {
  ::davit::k8s::networking_v1::IPBlock ipBlock = ::davit::unset;
  ::davit::k8s::meta_v1::LabelSelector namespaceSelector = ::davit::unset;
  ::davit::k8s::meta_v1::LabelSelector podSelector = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NetworkPolicyPeer> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicyPeer> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ipBlock", this->ipBlock);
    list_("namespaceSelector", this->namespaceSelector, ::davit::detail::atomic);
    list_("podSelector", this->podSelector, ::davit::detail::atomic);
  }
};

struct NetworkPolicyEgressRule {
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyPort> ports{};
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyPeer> to{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NetworkPolicyEgressRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicyEgressRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ports", this->ports, ::davit::detail::atomic);
    list_("to", this->to, ::davit::detail::atomic);
  }
};

struct NetworkPolicyIngressRule {
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyPeer> from{};
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyPort> ports{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NetworkPolicyIngressRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicyIngressRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("from", this->from, ::davit::detail::atomic);
    list_("ports", this->ports, ::davit::detail::atomic);
  }
};

struct NetworkPolicySpec {
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyEgressRule> egress{};
  ::std::vector<::davit::k8s::networking_v1::NetworkPolicyIngressRule> ingress{};
  ::davit::k8s::meta_v1::LabelSelector podSelector = ::davit::unset;
  ::std::vector<::davit::Enum<"Egress", "Ingress">> policyTypes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct NetworkPolicySpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicySpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("egress", this->egress, ::davit::detail::atomic);
    list_("ingress", this->ingress, ::davit::detail::atomic);
    list_("podSelector", this->podSelector, ::davit::detail::atomic);
    list_("policyTypes", this->policyTypes, ::davit::detail::atomic);
  }
};

struct NetworkPolicy {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::networking_v1::NetworkPolicySpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", false};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::networking_v1::NetworkPolicySpec;
  template <class Self_ = struct NetworkPolicy> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct NetworkPolicy> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct ServiceCIDRSpec {
  ::std::vector<::std::string> cidrs{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceCIDRSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceCIDRSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("cidrs", this->cidrs, ::davit::detail::atomic);
  }
};

struct ServiceCIDRStatus {
  ::std::vector<::davit::k8s::meta_v1::Condition> conditions{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ServiceCIDRStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceCIDRStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("conditions", this->conditions);
  }
};

struct ServiceCIDR {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::networking_v1::ServiceCIDRSpec spec = ::davit::unset;
  ::davit::k8s::networking_v1::ServiceCIDRStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"networking.k8s.io/v1", "ServiceCIDR", "servicecidrs", true};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::networking_v1::ServiceCIDRSpec;
  using Status = ::davit::k8s::networking_v1::ServiceCIDRStatus;
  template <class Self_ = struct ServiceCIDR> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ServiceCIDR> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

}

// NOLINTEND
