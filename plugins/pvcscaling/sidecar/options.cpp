#include "options.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sidecar {
namespace {

void expect(bool condition, const std::string& message) {
  if (!condition) throw davit::Error(davit::Code::Invalid, message);
}

void set(Options& options, std::string_view flag, std::string_view value) {
  if (flag == "--pvcs") {
    for (const std::string_view name : davit::split(value, ',')) {
      if (!name.empty() && std::ranges::count(options.pvcs, name) == 0) options.pvcs.emplace_back(name);
    }
  } else if (flag == "--addr") {
    options.address = value;
  } else if (flag == "--mount-root") {
    options.mount_root = value;
  } else {
    expect(flag == "--log-format", davit::concat("unknown flag ", davit::quote(flag)));
    expect(value == "console" || value == "json", "--log-format must be console or json");
    options.json_log = value == "json";
  }
}

}  // namespace

Options parse_options(std::span<const std::string_view> args) {
  Options options{.help = std::ranges::count(args, "--help") > 0};
  if (options.help) return options;
  expect(!args.empty() && args.front() == "healthcheck", "the only command is healthcheck");
  for (std::size_t i = 1; i < args.size(); ++i) {
    const std::string_view arg = args[i];
    if (const auto equals = arg.find('='); equals != std::string_view::npos) {
      set(options, arg.substr(0, equals), arg.substr(equals + 1));
    } else {
      expect(++i < args.size(), davit::concat(davit::quote(arg), " needs a value"));
      set(options, arg, args[i]);
    }
  }
  return options;
}

}  // namespace sidecar
