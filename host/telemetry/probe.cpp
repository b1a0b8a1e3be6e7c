#include "telemetry/probe.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::telemetry {

bool Probe::serves(std::string_view path) const {
  return concat(path, "/").starts_with(concat("/", name_, "/"));
}

Probe::Answer Probe::answer(std::string_view path, const Query& query) const {
  const std::string_view wanted = path.substr(std::min(path.size(), name_.size() + 2));
  if (wanted.empty()) return answer_all(query);
  const auto check = std::ranges::find(checks_, wanted, &Check::name);
  if (check == checks_.end()) return {404, "no such check\n"};
  return check->passes() ? Answer{200, "ok"} : Answer{500, concat("[-]", check->name, " failed\n")};
}

Probe::Answer Probe::answer_all(const Query& query) const {
  bool passed = true;
  std::string report;
  for (const Check& check : checks_) {
    if (std::ranges::find(query, Query::value_type("exclude", check.name)) != query.end()) {
      report += concat("[+]", check.name, " excluded: ok\n");
    } else if (check.passes()) {
      report += concat("[+]", check.name, " ok\n");
    } else {
      report += concat("[-]", check.name, " failed\n");
      passed = false;
    }
  }
  if (!passed) return {500, concat(report, name_, " check failed\n")};
  const bool verbose = std::ranges::find(query, "verbose", &Query::value_type::first) != query.end();
  return {200, verbose ? concat(report, name_, " check passed\n") : "ok"};
}

}  // namespace davit::telemetry
