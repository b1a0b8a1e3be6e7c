// The commands that query the admin port of a running host. Each returns what to print.
#pragma once

#include <string>

namespace davit::cli {

struct AdminClientOptions {
  /// "HOST:PORT". If it is empty, `admin.listen` of the config file is used, or the default if there is no
  /// file.
  std::string address;
  std::string config_file;
  /// This is "json", or empty for tables.
  std::string output;
};

std::string status_command(const AdminClientOptions& options);

/// `object` is "KIND/NAME".
std::string why_command(const AdminClientOptions& options, const std::string& object, const std::string& ns);

}  // namespace davit::cli
