#pragma once

#include "os/backoff.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>

namespace davit::registration {

/// The lifetimes and delays of self-issued certificates.
struct Lifetimes {
  /// A CA is replaced when it has less than the lifetime of a serving certificate left.
  std::chrono::microseconds ca = std::chrono::days(3650);
  std::chrono::microseconds serving = std::chrono::days(365);
  std::chrono::microseconds renew_ahead = std::chrono::days(90);
  /// Certificates are valid from this long ago, for verifiers whose clocks are behind.
  std::chrono::microseconds backdate = std::chrono::hours(1);
  /// How long every API server is given to see a changed `caBundle`.
  std::chrono::microseconds settle = std::chrono::minutes(1);
  /// How long to wait for changes that the host cannot observe: replicas giving up the certificate of a lost
  /// Secret, or someone else updating the `caBundle`.
  std::chrono::microseconds overlap = std::chrono::days(1);
};

struct RotatorTiming {
  os::Duration read_files = std::chrono::seconds(10);
  os::Duration check_secret = std::chrono::hours(12);
  /// How long a `caBundle` keeps a CA that this replica does not know, since another replica may be using it.
  os::Duration unknown_ca_grace = std::chrono::minutes(5);
  /// The time between liveness challenges to a newer process, and the time that it gets to answer one.
  os::Duration challenge_timeout = std::chrono::seconds(30);
  /// How long this process waits before it recreates a configuration that a newer process has deleted.
  os::Duration recreate_delay = std::chrono::minutes(10);
  os::Backoff::Policy retry;
};

}  // namespace davit::registration
