#pragma once

#include "os/backoff.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>

namespace davit::registration {

/// For self-issued certificates.
struct Lifetimes {
  /// An authority is replaced when it has less than a leaf's lifetime left.
  std::chrono::microseconds authority = std::chrono::days(3650);
  std::chrono::microseconds leaf = std::chrono::days(365);
  std::chrono::microseconds renew_ahead = std::chrono::days(90);
  /// For verifiers whose clocks are behind.
  std::chrono::microseconds backdate = std::chrono::hours(1);
  /// For every API server to learn of a changed `caBundle`.
  std::chrono::microseconds settle = std::chrono::minutes(1);
  /// For what cannot be seen: replicas leaving the leaf of a lost Secret, or others publishing for us.
  std::chrono::microseconds overlap = std::chrono::days(1);
};

struct StewardTiming {
  os::Duration read_files = std::chrono::seconds(10);
  os::Duration check_secret = std::chrono::hours(12);
  /// How long a `caBundle` keeps an authority that this replica does not know, since another may.
  os::Duration linger = std::chrono::minutes(5);
  /// Between challenges to a later process's claim, and for it to answer one.
  os::Duration challenge = std::chrono::seconds(30);
  /// How long a configuration that a later process has removed is not made again.
  os::Duration respect_removal = std::chrono::minutes(10);
  os::Backoff::Policy retry;
};

}  // namespace davit::registration
