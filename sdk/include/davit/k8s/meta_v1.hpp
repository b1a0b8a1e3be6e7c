// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/typed.hpp>

namespace davit::k8s::inline meta_v1 {

using ::davit::detail::operator==;

struct ManagedFieldsEntry {
  ::davit::String apiVersion{};
  ::davit::String fieldsType{};
  ::davit::Json fieldsV1{};
  ::davit::String manager{};
  ::davit::String operation{};
  ::davit::String subresource{};
  ::davit::Value<::davit::Time> time{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ManagedFieldsEntry> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ManagedFieldsEntry> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiVersion", this->apiVersion);
    list_("fieldsType", this->fieldsType);
    list_("fieldsV1", this->fieldsV1);
    list_("manager", this->manager);
    list_("operation", this->operation);
    list_("subresource", this->subresource);
    list_("time", this->time);
  }
};

struct OwnerReference {
  ::davit::String apiVersion{};
  ::davit::Value<bool> blockOwnerDeletion{};
  ::davit::Value<bool> controller{};
  ::davit::String kind{};
  ::davit::String name{};
  ::davit::String uid{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct OwnerReference> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct OwnerReference> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("apiVersion", this->apiVersion);
    list_("blockOwnerDeletion", this->blockOwnerDeletion);
    list_("controller", this->controller);
    list_("kind", this->kind);
    list_("name", this->name);
    list_("uid", this->uid);
  }
};

struct ObjectMeta {
  ::davit::Map<::std::string> annotations{};
  ::davit::Value<::davit::Time> creationTimestamp{};
  ::davit::Value<::std::int64_t> deletionGracePeriodSeconds{};
  ::davit::Value<::davit::Time> deletionTimestamp{};
  ::std::vector<::std::string> finalizers{};
  ::davit::String generateName{};
  ::davit::Value<::std::int64_t> generation{};
  ::davit::Map<::std::string> labels{};
  ::std::vector<::davit::k8s::meta_v1::ManagedFieldsEntry> managedFields{};
  ::davit::String name{};
  ::davit::String namespace_{};
  ::std::vector<::davit::k8s::meta_v1::OwnerReference> ownerReferences{};
  ::davit::String resourceVersion{};
  ::davit::String selfLink{};
  ::davit::String uid{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct ObjectMeta> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct ObjectMeta> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("annotations", this->annotations);
    list_("creationTimestamp", this->creationTimestamp);
    list_("deletionGracePeriodSeconds", this->deletionGracePeriodSeconds);
    list_("deletionTimestamp", this->deletionTimestamp);
    list_("finalizers", this->finalizers);
    list_("generateName", this->generateName);
    list_("generation", this->generation);
    list_("labels", this->labels);
    list_("managedFields", this->managedFields, ::davit::detail::atomic);
    list_("name", this->name);
    list_("namespace", this->namespace_);
    list_("ownerReferences", this->ownerReferences);
    list_("resourceVersion", this->resourceVersion);
    list_("selfLink", this->selfLink);
    list_("uid", this->uid);
  }
};

struct LabelSelectorRequirement {
  ::davit::String key{};
  ::davit::String operator_{};
  ::std::vector<::std::string> values{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LabelSelectorRequirement> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LabelSelectorRequirement> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("key", this->key);
    list_("operator", this->operator_);
    list_("values", this->values, ::davit::detail::atomic);
  }
};

struct LabelSelector {
  ::std::vector<::davit::k8s::meta_v1::LabelSelectorRequirement> matchExpressions{};
  ::davit::Map<::std::string> matchLabels{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LabelSelector> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LabelSelector> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("matchExpressions", this->matchExpressions, ::davit::detail::atomic);
    list_("matchLabels", this->matchLabels);
  }
};

struct Condition {
  ::davit::Value<::davit::Time> lastTransitionTime{};
  ::davit::String message{};
  ::davit::Value<::std::int64_t> observedGeneration{};
  ::davit::String reason{};
  ::davit::String status{};
  ::davit::String type{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct Condition> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Condition> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("lastTransitionTime", this->lastTransitionTime);
    list_("message", this->message);
    list_("observedGeneration", this->observedGeneration);
    list_("reason", this->reason);
    list_("status", this->status);
    list_("type", this->type);
  }
};

}

// NOLINTEND
