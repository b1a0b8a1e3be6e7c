// Decides what happens next to an authorized request.
#pragma once

#include "sandbox/router/route.hpp"

#include <davit/serve.hpp>
#include <davit/time.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace sandbox::router {

using Instant = std::chrono::steady_clock::time_point;

/// The times of the requests by which the API server last confirmed a route.
struct Confirmation {
  Instant sent;
  Instant received;
  /// True if the API server refused the router's credentials. The caches are then not kept up to date either,
  /// so they must not serve.
  bool was_refused = false;
};

/// What the router knows about a Sandbox.
struct Resolution {
  std::shared_ptr<const Route> route;
  /// This is empty while the route is known only from the cache.
  std::optional<Confirmation> confirmation;
  /// If this is false, the request does not wait for the API server, and the route is used as it is.
  bool can_confirm = true;
};

/// The state of one request.
struct Progress {
  davit::Stage stage = davit::Stage::Arrived;
  std::chrono::microseconds age{};
  std::uint32_t failed_connects = 0;
  /// This is true if the request has waited for the Sandbox to resume or start.
  bool has_waited_for_pod = false;
  /// This is false if the latest write of the Sandbox's activity failed.
  bool can_record_activity = true;
  Instant now;
  davit::Time wall_time;
};

enum class Step : std::uint8_t {
  Forward,
  /// The request is held until the API server has confirmed the route.
  Confirm,
  /// The request is held until its activity has been written.
  RecordActivity,
  WaitForPod,
  /// The request is held for `retry_delay`.
  RetryConnect,
  /// The request is answered with a 502.
  Refuse,
};

/// Returns whether a request may use or resume the Sandbox. An empty `uid` matches every Sandbox.
bool admits(const Route& route, std::string_view uid);

/// Like the above, but also returns false while the API server refuses to confirm the route.
bool admits(const Resolution& known, std::string_view uid);

/// Returns the step for a request that the route does not admit. A cache can be late with a Sandbox that was
/// just created, claimed or resumed, so the API server is asked first.
Step step_if_not_admitted(const Resolution& known, const Progress& request);

Step next_step(const Resolution& known, const Progress& request);

/// Returns the delay after a failed connect, or nothing if the request has had all its attempts.
std::optional<std::chrono::milliseconds> retry_delay(const Progress& request);

/// Returns for how long a new connection to the route's address may be put to use. An empty result means that
/// there is no limit.
std::optional<std::chrono::milliseconds> address_validity(const Resolution& known, Instant now);

}  // namespace sandbox::router
