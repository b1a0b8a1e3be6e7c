#pragma once

#include "nodeagent/node/site.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Fills in the bytes of the files that come from Secrets.
void read_secrets(davit::Context& ctx, Config& config);

/// Looks at all that a plan for `config` depends on, and changes nothing.
Survey survey_node(Site& site, const Journal& journal, const Config& config);

}  // namespace nodeagent
