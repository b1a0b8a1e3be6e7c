// The commands that ask a running host, and return what to print.
#pragma once

#include <string>

namespace davit::cli {

struct AskOptions {
  /// "HOST:PORT". Empty: the `admin.listen` of the config file, or the default if that is empty too.
  std::string address;
  std::string config_file;
  /// "json", or empty for tables.
  std::string output;
};

std::string ask_status(const AskOptions& options);

/// `object` is "KIND/NAME".
std::string ask_why(const AskOptions& options, const std::string& object, const std::string& ns);

}  // namespace davit::cli
