// Decides when an idle Sandbox is suspended, resumed and expired. Each decision rests only on the Sandbox, so
// a restart changes none of them. The "marks" are the annotations `davit/suspended-by` and
// `davit/suspended-at`.
#pragma once

#include "sandbox/core/idle.hpp"

#include <chrono>
#include <optional>

namespace sandbox {

using davit::Json;

/// A Sandbox that is waiting for its Pod to become ready is idle only after this long, even if its period is
/// shorter. Otherwise a slow image pull could keep it from ever starting.
inline constexpr Period startup_allowance = std::chrono::minutes(5);

/// Returns when the Sandbox is to be suspended if it has no more activity, or nothing if it is not to be. Its
/// status must be up to date.
std::optional<davit::Time> suspension_time(const Json& sandbox);

/// Returns the time until which a suspension is put off, if it was planned for well before `now`. The API
/// server may have been unreachable meanwhile, and then the router could not record activity.
std::optional<davit::Time> postponement(const Json& sandbox, davit::Time planned, davit::Time now);

/// Returns when a sleeping Sandbox expires under `davit/delete-after-suspended`, or nothing if it does not.
std::optional<davit::Time> idle_expiry(const Json& sandbox);

/// Returns the Sandbox suspended, with both marks.
Json put_to_sleep(Json sandbox, davit::Time now);

/// Returns the Sandbox as it must be before its Pod is reconciled, or nothing if it needs no change. A
/// sleeping Sandbox that has had activity is resumed. A running one loses its marks, and its idle period
/// starts over if it has just been started. A Ready one with no period loses its last activity.
std::optional<Json> awakened(const Json& sandbox, davit::Time now);

/// Returns the Sandbox with `now` as its last activity, unless it has a later or a malformed one.
Json with_activity(Json sandbox, davit::Time now);

Json without_marks(Json sandbox);

/// Returns whether the spec of a sleeping Sandbox has changed more than once since its status was written.
/// Someone may then have resumed it and suspended it again, which leaves marks that no longer apply.
bool may_have_stale_marks(const Json& sandbox);

/// Returns whether `metadata.managedFields` shows that `operatingMode` was last set by another client than
/// the one that marked the Sandbox.
bool has_stale_marks(const Json& sandbox);

}  // namespace sandbox
