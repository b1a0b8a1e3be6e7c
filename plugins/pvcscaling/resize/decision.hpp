// Decides which state a PVC is in during one poll. A resize costs money and cannot be undone, so every
// uncertain case has a state that leaves the PVC unchanged and says why.
#pragma once

#include "pvcscaling/api/policy.hpp"
#include "pvcscaling/resize/resize_record.hpp"
#include "pvcscaling/resize/usage_history.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pvcscaling {

/// The states of a PVC, in order of precedence. `Grow` never appears in the status, because the attempt to
/// resize turns it into another state, normally `Resizing` or `Rejected`.
enum class State : std::uint8_t {
  Ignored,
  Conflict,
  InvalidConfig,
  NotBound,
  NotExpandable,
  ResizeFailed,
  Resizing,
  NoData,
  Ok,
  FilesystemNotGrown,
  AtMaxSize,
  Cooldown,
  DryRun,
  Rejected,
  Grow,
};

std::string_view name_of(State state);
/// Returns whether the state needs an administrator's attention. Such a state is also recorded as a Warning
/// Event, with the state's name as the reason.
bool is_warning_state(State state);

struct DecisionInput {
  /// `pvc` and `storage_class` are JSON null if the object does not exist.
  const Json& pvc;
  const Json& storage_class;
  const Policy& policy;
  /// The "NAMESPACE/NAME" of an older inspector that also selects the PVC, or an empty string.
  std::string_view conflicting_inspector;
  const ScrapeResult& scrape;
  const Trend& trend;
  std::optional<ResizeRecord> last_resize;
  davit::Time now;
};

struct Decision {
  State state = State::Ok;
  std::string message;
  /// The size that the PVC should grow to, or 0 if no size was computed.
  Bytes target = 0;
  /// When the current cooldown ends, if there is one.
  std::optional<davit::Time> next_resize_at;
  bool fills_during_cooldown = false;
};

Decision decide(const DecisionInput& input);

}  // namespace pvcscaling
