#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sidecar {

inline constexpr std::string_view usage =
    "usage: manager healthcheck --pvcs NAME,... [--addr :1251] [--log-format console|json] [--mount-root "
    "/mnt]\n";

struct Options {
  /// The distinct PVC names, in the order of the flag --pvcs.
  std::vector<std::string> pvcs;
  std::string address = ":1251";
  std::string mount_root = "/mnt";
  bool json_log = false;
  bool help = false;
};

/// Parses the arguments that follow the program's name. Throws a `davit::Error` that says what is wrong with
/// them.
Options parse_options(std::span<const std::string_view> args);

}  // namespace sidecar
