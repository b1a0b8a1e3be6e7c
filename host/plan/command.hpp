#pragma once

#include "plan/report.hpp"

#include <optional>
#include <string>
#include <vector>

namespace davit::plan {

/// The flags of `davit plan`. An empty one is not set.
struct PlanOptions {
  std::string kubeconfig;
  std::string context;
  std::string ns;
  std::string default_namespace;
  std::vector<std::string> plugins;
  std::vector<std::string> files;
  bool offline = false;
  std::string settle;
  bool watch = false;
  std::string admin_listen;
};

/// Returns the plan. With `watch` it runs until a signal comes, and returns nothing. Throws `Code::Invalid`
/// for an invalid flag, file, config or kubeconfig. Any other failure is an error in the report.
std::optional<Report> run_plan(const std::string& config_file, const PlanOptions& options);

}  // namespace davit::plan
