#include "nodeagent/base/version.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace nodeagent {

std::optional<Version> parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t end = std::min(text.find_first_of("-+~"), text.size());
  Version version{.suffix = std::string(text.substr(end))};
  for (const std::string_view digits : davit::split(text.substr(0, end), '.')) {
    const auto [rest, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), version.numbers.emplace_back());
    if (error != std::errc() || rest != digits.data() + digits.size()) return std::nullopt;
  }
  if (version.numbers.empty()) return std::nullopt;
  return version;
}

bool is_older(const Version& a, const Version& b) {
  for (std::size_t index = 0; index < std::max(a.numbers.size(), b.numbers.size()); ++index) {
    if (a.part(index) != b.part(index)) return a.part(index) < b.part(index);
  }
  if (a.suffix.starts_with('-') != b.suffix.starts_with('-')) return a.suffix.starts_with('-');
  return ::strverscmp(a.suffix.c_str(), b.suffix.c_str()) < 0;
}

}  // namespace nodeagent
