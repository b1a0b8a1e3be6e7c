#include "options.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sidecar {
namespace {

void expect(bool holds, const std::string& complaint) {
  if (!holds) throw davit::Error(davit::Code::Invalid, complaint);
}

void set(Options& options, std::string_view flag, std::string_view value) {
  if (flag == "--pvcs") {
    for (const std::string_view name : davit::split(value, ',')) {
      if (!name.empty() && std::ranges::count(options.claims, name) == 0) options.claims.emplace_back(name);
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

Options parse_options(std::span<const std::string_view> words) {
  Options options{.help = std::ranges::count(words, "--help") > 0};
  if (options.help) return options;
  expect(!words.empty() && words.front() == "healthcheck", "the only command is healthcheck");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (const auto equals = word.find('='); equals != std::string_view::npos) {
      set(options, word.substr(0, equals), word.substr(equals + 1));
    } else {
      expect(++i < words.size(), davit::concat(davit::quote(word), " needs a value"));
      set(options, word, words[i]);
    }
  }
  return options;
}

}  // namespace sidecar
