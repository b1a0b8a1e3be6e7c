// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/core_v1.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline storage_v1 {

using ::davit::detail::operator==;

struct TokenRequest {
  ::davit::String audience{};
  ::davit::Value<::std::int64_t> expirationSeconds{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct TokenRequest> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct TokenRequest> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("audience", this->audience);
    list_("expirationSeconds", this->expirationSeconds);
  }
};

struct CSIDriverSpec {
  ::davit::Value<bool> attachRequired{};
  ::davit::String fsGroupPolicy{};
  ::davit::Value<::std::int64_t> nodeAllocatableUpdatePeriodSeconds{};
  ::davit::Value<bool> podInfoOnMount{};
  ::davit::Value<bool> requiresRepublish{};
  ::davit::Value<bool> seLinuxMount{};
  ::davit::Value<bool> storageCapacity{};
  ::std::vector<::davit::k8s::storage_v1::TokenRequest> tokenRequests{};
  ::std::vector<::std::string> volumeLifecycleModes{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CSIDriverSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSIDriverSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("attachRequired", this->attachRequired);
    list_("fsGroupPolicy", this->fsGroupPolicy);
    list_("nodeAllocatableUpdatePeriodSeconds", this->nodeAllocatableUpdatePeriodSeconds);
    list_("podInfoOnMount", this->podInfoOnMount);
    list_("requiresRepublish", this->requiresRepublish);
    list_("seLinuxMount", this->seLinuxMount);
    list_("storageCapacity", this->storageCapacity);
    list_("tokenRequests", this->tokenRequests, ::davit::detail::atomic);
    list_("volumeLifecycleModes", this->volumeLifecycleModes);
  }
};

struct CSIDriver {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::storage_v1::CSIDriverSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "CSIDriver", "csidrivers", true};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::storage_v1::CSIDriverSpec;
  template <class Self_ = struct CSIDriver> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSIDriver> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct VolumeNodeResources {
  ::davit::Value<::std::int32_t> count{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeNodeResources> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeNodeResources> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("count", this->count);
  }
};

struct CSINodeDriver {
  ::davit::k8s::storage_v1::VolumeNodeResources allocatable = ::davit::unset;
  ::davit::String name{};
  ::davit::String nodeID{};
  ::std::vector<::std::string> topologyKeys{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CSINodeDriver> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSINodeDriver> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("allocatable", this->allocatable);
    list_("name", this->name);
    list_("nodeID", this->nodeID);
    list_("topologyKeys", this->topologyKeys, ::davit::detail::atomic);
  }
};

struct CSINodeSpec {
  ::std::vector<::davit::k8s::storage_v1::CSINodeDriver> drivers{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct CSINodeSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSINodeSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("drivers", this->drivers);
  }
};

struct CSINode {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::storage_v1::CSINodeSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "CSINode", "csinodes", true};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::storage_v1::CSINodeSpec;
  template <class Self_ = struct CSINode> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSINode> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

struct CSIStorageCapacity {
  ::davit::Value<::davit::Quantity> capacity{};
  ::davit::Value<::davit::Quantity> maximumVolumeSize{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::meta_v1::LabelSelector nodeTopology = ::davit::unset;
  ::davit::String storageClassName{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", false};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct CSIStorageCapacity> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct CSIStorageCapacity> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("capacity", this->capacity);
    list_("maximumVolumeSize", this->maximumVolumeSize);
    list_("metadata", this->metadata);
    list_("nodeTopology", this->nodeTopology, ::davit::detail::atomic);
    list_("storageClassName", this->storageClassName);
  }
};

struct StorageClass {
  ::davit::Value<bool> allowVolumeExpansion{};
  ::std::vector<::davit::k8s::core_v1::TopologySelectorTerm> allowedTopologies{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::std::vector<::std::string> mountOptions{};
  ::davit::Map<::std::string> parameters{};
  ::davit::String provisioner{};
  ::davit::Enum<"Delete", "Recycle", "Retain"> reclaimPolicy{};
  ::davit::Enum<"Immediate", "WaitForFirstConsumer"> volumeBindingMode{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "StorageClass", "storageclasses", true};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct StorageClass> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct StorageClass> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("allowVolumeExpansion", this->allowVolumeExpansion);
    list_("allowedTopologies", this->allowedTopologies, ::davit::detail::atomic);
    list_("metadata", this->metadata);
    list_("mountOptions", this->mountOptions, ::davit::detail::atomic);
    list_("parameters", this->parameters);
    list_("provisioner", this->provisioner);
    list_("reclaimPolicy", this->reclaimPolicy);
    list_("volumeBindingMode", this->volumeBindingMode);
  }
};

struct VolumeAttachmentSource {
  ::davit::k8s::core_v1::PersistentVolumeSpec inlineVolumeSpec = ::davit::unset;
  ::davit::String persistentVolumeName{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeAttachmentSource> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeAttachmentSource> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("inlineVolumeSpec", this->inlineVolumeSpec);
    list_("persistentVolumeName", this->persistentVolumeName);
  }
};

struct VolumeAttachmentSpec {
  ::davit::String attacher{};
  ::davit::String nodeName{};
  ::davit::k8s::storage_v1::VolumeAttachmentSource source = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeAttachmentSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeAttachmentSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("attacher", this->attacher);
    list_("nodeName", this->nodeName);
    list_("source", this->source);
  }
};

struct VolumeError {
  ::davit::Value<::std::int32_t> errorCode{};
  ::davit::String message{};
  ::davit::Value<::davit::Time> time{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeError> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeError> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("errorCode", this->errorCode);
    list_("message", this->message);
    list_("time", this->time);
  }
};

struct VolumeAttachmentStatus {
  ::davit::k8s::storage_v1::VolumeError attachError = ::davit::unset;
  ::davit::Value<bool> attached{};
  ::davit::Map<::std::string> attachmentMetadata{};
  ::davit::k8s::storage_v1::VolumeError detachError = ::davit::unset;

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct VolumeAttachmentStatus> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeAttachmentStatus> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("attachError", this->attachError);
    list_("attached", this->attached);
    list_("attachmentMetadata", this->attachmentMetadata);
    list_("detachError", this->detachError);
  }
};

struct VolumeAttachment {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::storage_v1::VolumeAttachmentSpec spec = ::davit::unset;
  ::davit::k8s::storage_v1::VolumeAttachmentStatus status = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", true};
  static constexpr bool has_status_subresource = true;
  using Spec = ::davit::k8s::storage_v1::VolumeAttachmentSpec;
  using Status = ::davit::k8s::storage_v1::VolumeAttachmentStatus;
  template <class Self_ = struct VolumeAttachment> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeAttachment> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
    list_("status", this->status);
  }
};

struct VolumeAttributesClass {
  ::davit::String driverName{};
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::Map<::std::string> parameters{};

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses", true};
  static constexpr bool has_status_subresource = false;
  template <class Self_ = struct VolumeAttributesClass> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct VolumeAttributesClass> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("driverName", this->driverName);
    list_("metadata", this->metadata);
    list_("parameters", this->parameters);
  }
};

}

// NOLINTEND
