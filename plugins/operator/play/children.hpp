/// Builds the objects that a Play owns: its ConfigMaps, PVCs and Jobs.
#pragma once

#include "operator/api/play_spec.hpp"
#include "operator/play/progress.hpp"

#include <string>
#include <vector>

namespace kuberik {

std::string vars_config_map_name(const Json& play);
std::string pvc_name(const Json& play, const Json& pvc_template);

/// Returns the ConfigMap for the vars, and the ConfigMap for the input if the Play has one.
std::vector<Json> desired_config_maps(const Json& play, const Json& values);
Json desired_pvc(const Json& play, const Json& pvc_template);
Json desired_job(const Json& play, const PlaySpec& play_spec, const JobToStart& to_start);

}  // namespace kuberik
