/// The objects that a Play makes.
#pragma once

#include "operator/api/script.hpp"
#include "operator/play/progress.hpp"

#include <string>
#include <vector>

namespace kuberik {

std::string vars_map_name(const Json& play);
std::string claim_name(const Json& play, const Json& claim_template);

/// That of the vars, and that of the input if there is one.
std::vector<Json> desired_config_maps(const Json& play, const Json& values);
Json desired_claim(const Json& play, const Json& claim_template);
Json desired_job(const Json& play, const Script& script, const Cue& cue);

}  // namespace kuberik
