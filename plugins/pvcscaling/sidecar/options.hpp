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
  /// Distinct, and in the order given.
  std::vector<std::string> pvcs;
  std::string address = ":1251";
  std::string mount_root = "/mnt";
  bool json_log = false;
  bool help = false;
};

/// `args` follow the program's name. Throws `davit::Error` naming the fault.
Options parse_options(std::span<const std::string_view> args);

}  // namespace sidecar
