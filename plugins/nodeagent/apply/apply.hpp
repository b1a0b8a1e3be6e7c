// Carrying out a plan.
#pragma once

#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/site.hpp"
#include "nodeagent/node/state.hpp"
#include "nodeagent/plan/plan.hpp"

#include <cstdint>

namespace nodeagent {

enum class Progress : std::uint8_t {
  Applied,
  /// Nothing to publish: probes are waiting, the config was rejected, or this is a dry run.
  Withheld,
  /// The process's own unit has changed, and its successor carries on.
  Exiting,
};

/// A unit did not survive an update that can be undone.
class UnitFailure : public Error {
 public:
  UnitFailure(std::string_view unit, std::string_view cause)
      : Error(Code::Failed, concat(unit, ": ", cause)) {}
};

struct Work {
  const Config& config;
  const Survey& survey;
  const Plan& plan;
  /// Whether to keep what is needed to undo it, and to throw `UnitFailure` when that is called for.
  bool can_be_undone = false;
};

/// Does the steps in order. At every instant the journal on disk knows all that may have been touched.
Progress apply(Site& site, State& state, Probes& probes, const Work& work);

/// Does a step that enables, disables or stops a unit outside the stage for jobs.
void set_up_unit(Site& site, const Step& step);

}  // namespace nodeagent
