// The one state of a claim in a pass. Growth costs money and cannot be undone, so every doubt is a state
// that leaves the claim alone and says why.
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

/// In order of precedence. `Grow` is never reported: the write turns it into `Resizing` or `Rejected`.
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
/// Whether it calls for a person, and so for a Warning of its name.
bool is_warning_state(State state);

struct DecisionInput {
  /// Each is null if it does not exist.
  const Json& pvc;
  const Json& storage_class;
  const Policy& policy;
  /// An older inspector that also enrols the claim, or nothing.
  std::string_view conflicting_inspector;
  const ScrapeResult& scrape;
  const Trend& trend;
  std::optional<ResizeRecord> last_resize;
  davit::Time now;
};

struct Decision {
  State state = State::Ok;
  std::string message;
  /// The size that is called for, or 0.
  Bytes target = 0;
  /// The end of a cooldown that is running.
  std::optional<davit::Time> next_resize_at;
  bool fills_during_cooldown = false;
};

Decision decide(const DecisionInput& input);

}  // namespace pvcscaling
