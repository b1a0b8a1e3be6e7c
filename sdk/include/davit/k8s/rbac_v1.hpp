// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline rbac_v1 {

using ::davit::detail::operator==;

struct AggregationRule {
  ::std::vector<::davit::k8s::meta_v1::LabelSelector> clusterRoleSelectors{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct AggregationRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct AggregationRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("clusterRoleSelectors", this->clusterRoleSelectors, ::davit::detail::atomic);
  }
};

struct PolicyRule {
  ::std::vector<::std::string> apiGroups{};
  ::std::vector<::std::string> nonResourceURLs{};
  ::std::vector<::std::string> resourceNames{};
  ::std::vector<::std::string> resources{};
  ::std::vector<::std::string> verbs{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct PolicyRule> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct PolicyRule> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroups", this->apiGroups, ::davit::detail::atomic);
    list_("nonResourceURLs", this->nonResourceURLs, ::davit::detail::atomic);
    list_("resourceNames", this->resourceNames, ::davit::detail::atomic);
    list_("resources", this->resources, ::davit::detail::atomic);
    list_("verbs", this->verbs, ::davit::detail::atomic);
  }
};

struct ClusterRole {
  ::davit::k8s::rbac_v1::AggregationRule aggregationRule = ::davit::unset;
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::davit::k8s::rbac_v1::PolicyRule> rules{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", true};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ClusterRole> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ClusterRole> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("aggregationRule", this->aggregationRule);
    list_("metadata", this->metadata);
    list_("rules", this->rules, ::davit::detail::atomic);
  }
};

struct RoleRef {
  ::davit::String apiGroup{};
  ::davit::String kind{};
  ::davit::String name{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct RoleRef> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RoleRef> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroup", this->apiGroup);
    list_("kind", this->kind);
    list_("name", this->name);
  }
};

struct Subject {
  ::davit::String apiGroup{};
  ::davit::String kind{};
  ::davit::String name{};
  ::davit::String namespace_{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Subject> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Subject> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiGroup", this->apiGroup);
    list_("kind", this->kind);
    list_("name", this->name);
    list_("namespace", this->namespace_);
  }
};

struct ClusterRoleBinding {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::rbac_v1::RoleRef roleRef = ::davit::unset;
  ::std::vector<::davit::k8s::rbac_v1::Subject> subjects{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", true};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct ClusterRoleBinding> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ClusterRoleBinding> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("roleRef", this->roleRef, ::davit::detail::atomic);
    list_("subjects", this->subjects, ::davit::detail::atomic);
  }
};

struct Role {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::davit::k8s::rbac_v1::PolicyRule> rules{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"rbac.authorization.k8s.io/v1", "Role", "roles", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct Role> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Role> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("rules", this->rules, ::davit::detail::atomic);
  }
};

struct RoleBinding {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::rbac_v1::RoleRef roleRef = ::davit::unset;
  ::std::vector<::davit::k8s::rbac_v1::Subject> subjects{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct RoleBinding> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct RoleBinding> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("roleRef", this->roleRef, ::davit::detail::atomic);
    list_("subjects", this->subjects, ::davit::detail::atomic);
  }
};

}

// NOLINTEND
