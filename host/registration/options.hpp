#pragma once

#include "registration/timing.hpp"

#include <davit/time.hpp>

#include <functional>
#include <string>

namespace davit::registration {

struct Options {
  /// The directory with tls.crt and tls.key. If it is empty, certificates are self-issued and shared through
  /// a Secret.
  std::string cert_dir;
  /// Whether to maintain the webhook configurations, and `spec.conversion` of the converted CRDs.
  bool registers = true;
  /// Returns whether this replica holds one of `WebhookSet::leases_by_crd`.
  std::function<bool(const std::string& lease)> holds_lease;

  Lifetimes lifetimes;
  RotatorTiming timing;
  /// The clock by which certificates are issued and checked.
  std::function<Time()> clock = now;
};

}  // namespace davit::registration
