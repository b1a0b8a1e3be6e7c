// The commands that query the admin port of a running host.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace davit::cli {

struct AdminClientOptions {
  /// "HOST:PORT". If it is empty, `admin.listen` of the config file is used, or the default if there is no
  /// file.
  std::string address;
  std::string config_file;
  /// This is "json", or empty for tables.
  std::string output;
};

/// Passes the status to `print`. With `check`, it then throws `Code::Failed` if anything is blocked.
void status_command(const AdminClientOptions& options, bool check,
                    const std::function<void(std::string_view)>& print);

/// Returns what to print. `object` is "KIND/NAME".
std::string why_command(const AdminClientOptions& options, const std::string& object, const std::string& ns);

}  // namespace davit::cli
