// The job hostname exits when the kernel's host name changes, because the Node's watch and the choice of
// host-specific files depend on the name that the agent started with.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <string_view>

namespace nodeagent {

/// Returns whether the agent would use another name than `in_use` if it started under `kernel_name`.
bool is_new_host_name(std::string_view in_use, std::string_view kernel_name);

void declare_host_name_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
