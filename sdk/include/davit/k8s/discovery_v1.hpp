// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/core_v1.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline discovery_v1 {

using ::davit::detail::operator==;

struct EndpointConditions {
  ::davit::Value<bool> ready{};
  ::davit::Value<bool> serving{};
  ::davit::Value<bool> terminating{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EndpointConditions> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointConditions> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("ready", this->ready);
    list_("serving", this->serving);
    list_("terminating", this->terminating);
  }
};

struct ForNode {
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ForNode> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ForNode> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
  }
};

struct ForZone {
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ForZone> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ForZone> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("name", this->name);
  }
};

struct EndpointHints {
  ::std::vector<::davit::k8s::discovery_v1::ForNode> forNodes{};
  ::std::vector<::davit::k8s::discovery_v1::ForZone> forZones{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct EndpointHints> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointHints> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("forNodes", this->forNodes, ::davit::detail::atomic);
    list_("forZones", this->forZones, ::davit::detail::atomic);
  }
};

struct Endpoint {
  ::std::vector<::std::string> addresses{};
  ::davit::k8s::discovery_v1::EndpointConditions conditions = ::davit::unset;
  ::davit::Map<::std::string> deprecatedTopology{};
  ::davit::k8s::discovery_v1::EndpointHints hints = ::davit::unset;
  ::davit::String hostname{};
  ::davit::String nodeName{};
  ::davit::k8s::core_v1::ObjectReference targetRef = ::davit::unset;
  ::davit::String zone{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Endpoint> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Endpoint> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("addresses", this->addresses);
    list_("conditions", this->conditions);
    list_("deprecatedTopology", this->deprecatedTopology);
    list_("hints", this->hints);
    list_("hostname", this->hostname);
    list_("nodeName", this->nodeName);
    list_("targetRef", this->targetRef, ::davit::detail::atomic);
    list_("zone", this->zone);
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

struct EndpointSlice {
  ::davit::Enum<"FQDN", "IPv4", "IPv6"> addressType{};
  ::std::vector<::davit::k8s::discovery_v1::Endpoint> endpoints{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::davit::k8s::discovery_v1::EndpointPort> ports{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"discovery.k8s.io/v1", "EndpointSlice", "endpointslices", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct EndpointSlice> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct EndpointSlice> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("addressType", this->addressType);
    list_("endpoints", this->endpoints, ::davit::detail::atomic);
    list_("metadata", this->metadata);
    list_("ports", this->ports, ::davit::detail::atomic);
  }
};

}

// NOLINTEND
