// Derives from a Sandbox and its Pods where its requests go.
#pragma once

#include "sandbox/router/activity.hpp"

#include <davit/json.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace sandbox::router {

enum class Availability : std::uint8_t {
  /// The Sandbox is missing or must not be reached, and waiting would not change that.
  Unavailable,
  /// The Sandbox is suspended for being idle, and activity resumes it.
  Asleep,
  /// The Sandbox is running, and has no Ready Pod yet.
  Starting,
  Ready,
};

/// The Pod to which requests are forwarded.
struct Backend {
  std::string pod_uid;
  std::string ip;

  friend bool operator==(const Backend&, const Backend&) = default;
};

struct Route {
  Availability availability = Availability::Unavailable;
  std::string sandbox_uid;
  std::int64_t generation = 0;
  /// This is empty if activity means nothing to the Sandbox. It does not depend on the Pods, so an open
  /// request keeps the Sandbox running even if a new one would be refused.
  IdleState idle;
  /// This is empty unless the Sandbox is running and has a Pod that is not being deleted.
  std::string pod_name;
  /// This is empty unless the Sandbox is `Ready`.
  Backend backend;
};

/// `sandbox` is null if it is missing. Those of `pods` that it does not control are ignored. The address
/// comes only from a Pod's status, because more users may write a Sandbox's status than a Pod's.
Route route_of(const davit::Json& sandbox, std::span<const davit::Json> pods);

/// Returns whether both routes treat requests alike, so that a confirmation of one also holds for the other.
///
/// That includes the Sandbox's generation. If it has changed, the Sandbox may have been suspended and
/// resumed, and a Pod that still looks Ready in the cache may be terminating.
bool is_same_destination(const Route& a, const Route& b);

}  // namespace sandbox::router
