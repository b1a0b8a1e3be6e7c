#pragma once

#include "os/cancel_scope.hpp"
#include "plan/report.hpp"

#include <map>
#include <string>

namespace davit::plan {

/// Follows successive plans, to find what has *stood*: the writes and effects that every plan has wanted for
/// some time. Whatever a running operator was about to do anyway does not last that long.
class Standing {
 public:
  explicit Standing(os::Duration settle) : settle_(settle) {}

  /// Returns the report of the plan that was made at `now`, without the writes and effects that have not
  /// stood yet.
  Report filter(Report report, os::Instant now);

 private:
  const os::Duration settle_;
  /// When each write or effect of the last plan was first wanted.
  std::map<std::string, os::Instant> since_;
};

/// Returns a string that is the same for the same write in successive plans, even if its name is random.
std::string identity_of(const Write& write);

}  // namespace davit::plan
