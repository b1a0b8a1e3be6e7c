#pragma once

#include <string>

namespace davit::manager {

/// The flags of `davit run`. Each overrides the config unless it is empty.
struct RunOptions {
  std::string kubeconfig;
  std::string context;
  std::string admin_listen;
};

/// Runs the enabled plugins until a signal or a plugin asks for shutdown. Throws `Code::Invalid` for an
/// invalid config or kubeconfig. If the Lease is lost, this exits the process.
void run_manager(const std::string& config_file, const RunOptions& options);

}  // namespace davit::manager
