#include "sandbox/router/step.hpp"

#include <algorithm>
#include <array>

namespace sandbox::router {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds confirmation_lifetime(1000);
// If the API server is so slow that a confirmation has expired when it arrives, no connection could ever be
// made. So a confirmation lasts at least this long after its arrival.
constexpr milliseconds least_time_to_connect(250);

constexpr std::array connect_retries{milliseconds(200), milliseconds(400), milliseconds(800)};

// A Pod without a readiness probe is Ready before its server listens. The delay between the attempts grows by
// the first of these, up to the second.
constexpr milliseconds starting_retry_step(5);
constexpr milliseconds longest_starting_retry(150);

}  // namespace

bool admits(const Route& route, std::string_view uid) {
  return route.availability != Availability::Unavailable && (uid.empty() || uid == route.sandbox_uid);
}

bool admits(const Resolution& known, std::string_view uid) {
  const bool is_refused = known.can_confirm && known.confirmation && known.confirmation->was_refused;
  return !is_refused && admits(*known.route, uid);
}

Step step_if_not_admitted(const Resolution& known, const Progress& request) {
  const bool is_confirmed = known.confirmation && known.confirmation->sent >= request.now - request.age;
  return is_confirmed || !known.can_confirm ? Step::Refuse : Step::Confirm;
}

Step next_step(const Resolution& known, const Progress& request) {
  const Route& route = *known.route;
  if (route.availability != Availability::Ready) return Step::WaitForPod;
  if (request.stage == davit::Stage::ConnectFailed)
    return retry_delay(request) ? Step::RetryConnect : Step::Refuse;
  if (!known.can_confirm) return Step::Forward;

  if (request.can_record_activity &&
      may_be_suspended_soon(route.idle, request.wall_time - request.age, request.wall_time))
    return Step::RecordActivity;
  // An open connection leads to the same Pod for as long as it lasts, so an expired confirmation is renewed
  // only when the host needs a new connection.
  const bool needs_address = request.stage == davit::Stage::AddressExpired &&
                             address_validity(known, request.now) == milliseconds::zero();
  return !known.confirmation || needs_address ? Step::Confirm : Step::Forward;
}

std::optional<milliseconds> retry_delay(const Progress& request) {
  const std::uint32_t failures = std::max(request.failed_connects, 1U);
  if (request.has_waited_for_pod) return std::min(failures * starting_retry_step, longest_starting_retry);
  if (failures > connect_retries.size()) return std::nullopt;
  return connect_retries.at(failures - 1);
}

std::optional<milliseconds> address_validity(const Resolution& known, Instant now) {
  if (!known.can_confirm) return std::nullopt;
  if (!known.confirmation) return milliseconds::zero();
  const Instant expiry = std::max(known.confirmation->sent + confirmation_lifetime,
                                  known.confirmation->received + least_time_to_connect);
  return std::max(std::chrono::floor<milliseconds>(expiry - now), milliseconds::zero());
}

}  // namespace sandbox::router
