// `davit gen`, which writes C++ structs for CRDs, OpenAPI documents and a plugin's settings.
#pragma once

#include <string>
#include <vector>

namespace davit::gen {

struct GenOptions {
  /// Files with CRDs that the plugin installs, or with OpenAPI documents.
  std::vector<std::string> files;
  /// Files with CRDs that someone else installs, or with OpenAPI documents.
  std::vector<std::string> foreign_files;
  std::string settings_file;
  std::string scope = "api";
  /// If this is set, the header is that package of <davit/k8s/>, such as "apps_v1".
  std::string sdk_package;
  /// If this is empty, the header is returned and no file is written.
  std::string output_file;
};

/// Returns what to print. Throws `Code::Invalid` for a bad input, as "FILE:LINE: cause", and then writes
/// nothing.
std::string run_gen(const GenOptions& options);

}  // namespace davit::gen
