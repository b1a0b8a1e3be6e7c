#pragma once

#include "nodeagent/apply/apply.hpp"
#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/site.hpp"
#include "nodeagent/node/state.hpp"

#include <map>
#include <string>

namespace nodeagent {

/// A config that is due.
struct Revision {
  Config config;
  /// Of osc.yaml. It tells revisions apart, whereas the checksum is only a name that someone gave.
  std::string sha256;
  std::string checksum;
};

/// What one pass leaves in memory for the next.
struct Memory {
  Probes probes;
  /// The drift that has been reported.
  std::map<std::string, std::string> findings;
};

/// Brings the node to the revision or, if that has been rolled back, to the last applied config.
Progress run_pass(Site& site, Memory& memory, Revision revision);

}  // namespace nodeagent
