#include "nodeagent/base/bearer_challenge.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace nodeagent {
namespace {

/// Removes a token or a quoted string from the front of `text`, and returns its value.
std::string take_value(std::string_view& text) {
  if (!text.starts_with('"')) {
    const std::string_view token = text.substr(0, text.find(','));
    text.remove_prefix(token.size());
    return std::string(davit::trim(token));
  }
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

}  // namespace

std::optional<std::map<std::string, std::string>> parse_bearer_challenge(std::string_view header) {
  constexpr std::string_view scheme = "bearer ";
  if (davit::lower_case(header.substr(0, scheme.size())) != scheme) return std::nullopt;
  header.remove_prefix(scheme.size());
  std::map<std::string, std::string> parameters;
  for (auto equals = header.find('='); equals != std::string_view::npos; equals = header.find('=')) {
    std::string_view name = header.substr(0, equals);
    name.remove_prefix(name.rfind(',') + 1);
    header = davit::trim(header.substr(equals + 1));
    parameters.emplace(davit::lower_case(davit::trim(name)), take_value(header));
  }
  return parameters;
}

}  // namespace nodeagent
