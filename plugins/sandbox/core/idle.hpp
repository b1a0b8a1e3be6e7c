// Reads the annotations by which an idle Sandbox is suspended and resumed. The sandbox and router plugins
// both use these functions, so that they agree on what each annotation means.
#pragma once

#include "sandbox/core/parsed_annotation.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <string_view>

namespace sandbox {

/// A period has the resolution of `davit::Time`, so adding the longest one to any time cannot overflow.
using Period = davit::Time::duration;

/// The value of `davit/suspended-by` on a Sandbox that was suspended for being idle.
inline constexpr std::string_view suspended_by_idle = "idle";

/// Reads an annotation that holds a Go duration. A duration that is zero or negative is malformed.
ParsedAnnotation<Period> period_in(const davit::Json& object, std::string_view key);

/// Reads `davit/suspend-after-idle`.
ParsedAnnotation<Period> idle_period(const davit::Json& object);
/// Reads `davit/last-activity`.
ParsedAnnotation<davit::Time> last_activity(const davit::Json& sandbox);
/// Reads `davit/suspended-at`. The time has a fraction of a second, and only a later activity resumes the
/// Sandbox.
ParsedAnnotation<davit::Time> suspended_at(const davit::Json& sandbox);

/// Returns whether the Sandbox is suspended and marked as idle. Activity resumes such a Sandbox, unless
/// `has_expired` is true as well.
bool is_asleep(const davit::Json& sandbox);

/// Returns whether the Sandbox's status reports that it has expired.
bool has_expired(const davit::Json& sandbox);

/// Returns whether the Sandbox is in a pool and no claim has adopted it. That includes a pooled Sandbox whose
/// owner reference was removed by a restore.
bool is_unclaimed(const davit::Json& sandbox);

}  // namespace sandbox
