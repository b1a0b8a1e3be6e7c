// Written by `davit gen`. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <davit/k8s/meta_v1.hpp>
#include <davit/typed.hpp>

namespace davit::k8s::inline coordination_v1 {

using ::davit::detail::operator==;

struct LeaseSpec {
  ::davit::MicroTime acquireTime{};
  ::davit::String holderIdentity{};
  ::davit::Value<::std::int32_t> leaseDurationSeconds{};
  ::davit::Value<::std::int32_t> leaseTransitions{};
  ::davit::String preferredHolder{};
  ::davit::MicroTime renewTime{};
  ::davit::String strategy{};

  ::davit::detail::Presence presence_{};
  template <class Self_ = struct LeaseSpec> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct LeaseSpec> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("acquireTime", this->acquireTime);
    list_("holderIdentity", this->holderIdentity);
    list_("leaseDurationSeconds", this->leaseDurationSeconds);
    list_("leaseTransitions", this->leaseTransitions);
    list_("preferredHolder", this->preferredHolder);
    list_("renewTime", this->renewTime);
    list_("strategy", this->strategy);
  }
};

struct Lease {
  ::davit::k8s::meta_v1::ObjectMeta metadata = ::davit::unset;
  ::davit::k8s::coordination_v1::LeaseSpec spec = ::davit::unset;

  ::davit::detail::Presence presence_{};
  static constexpr ::davit::Kind kind{"coordination.k8s.io/v1", "Lease", "leases", false};
  static constexpr bool has_status_subresource = false;
  using Spec = ::davit::k8s::coordination_v1::LeaseSpec;
  template <class Self_ = struct Lease> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }
  template <class Self_ = struct Lease> explicit operator bool() const { return has_value<Self_>(); }
  template <class List_> void list_members([[maybe_unused]] List_& list_) const {
    list_("metadata", this->metadata);
    list_("spec", this->spec);
  }
};

}

// NOLINTEND
