#pragma once

#include <string>

namespace davit::manager {

/// Each replaces the config's choice, unless it is empty.
struct RunOptions {
  std::string kubeconfig;
  std::string context;
  std::string admin_listen;
};

/// Runs the enabled plugins until a signal or a plugin asks for shutdown. Throws `Code::Invalid` for a
/// wrong config or kubeconfig. It ends the process itself on losing the Lease.
void run_host(const std::string& config_file, const RunOptions& options);

}  // namespace davit::manager
