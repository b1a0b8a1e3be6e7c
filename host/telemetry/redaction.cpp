#include "telemetry/redaction.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <vector>

namespace davit::telemetry {
namespace {

constexpr std::size_t shortest_hidden_line = 6;
constexpr std::size_t values_per_setting = 8;

struct HiddenSecrets {
  std::shared_mutex mutex;
  std::map<std::string, std::deque<std::string>> by_setting;
  /// The longest come first, so that a secret which contains another is hidden whole.
  std::vector<std::string> patterns;
};

// This is never destroyed, because a thread may log while the process exits.
HiddenSecrets& hidden_secrets() {
  static auto* const instance = new HiddenSecrets;
  return *instance;
}

void add_patterns(std::set<std::string>& patterns, std::string_view value) {
  for (const std::string_view whole_line : split(value, '\n')) {
    const std::string_view line = trim(whole_line);
    if (line.size() < shortest_hidden_line) continue;
    const std::string quoted = quote(line);
    patterns.emplace(line);
    patterns.insert(quoted.substr(1, quoted.size() - 2));
  }
}

}  // namespace

void hide_secret(const std::string& setting, std::string_view value) {
  HiddenSecrets& secrets = hidden_secrets();
  const std::scoped_lock lock(secrets.mutex);
  std::deque<std::string>& values = secrets.by_setting[setting];
  std::erase(values, value);
  values.emplace_back(value);
  if (values.size() > values_per_setting) values.pop_front();

  std::set<std::string> patterns;
  for (const auto& [name, recent] : secrets.by_setting) {
    for (const std::string& one : recent) add_patterns(patterns, one);
  }
  secrets.patterns.assign(patterns.begin(), patterns.end());
  std::ranges::sort(secrets.patterns, std::greater(), &std::string::size);
}

std::string redacted(std::string_view text) {
  constexpr std::string_view mark = "(hidden)";
  std::string result(text);
  HiddenSecrets& secrets = hidden_secrets();
  const std::shared_lock lock(secrets.mutex);
  for (const std::string& pattern : secrets.patterns) {
    for (auto at = result.find(pattern); at != std::string::npos; at = result.find(pattern, at + mark.size()))
      result.replace(at, pattern.size(), mark);
  }
  return result;
}

}  // namespace davit::telemetry
