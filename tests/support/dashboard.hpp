// Reads and checks the Grafana dashboards in deploy/monitoring.
#pragma once

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/json.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

/// Returns the queries of a dashboard such as "host", with 5m in place of Grafana's interval variable.
inline std::vector<std::string> dashboard_queries(std::string_view name) {
  const Json dashboard =
      Json::parse(os::read_file(source_path(concat("deploy/monitoring/", name, "-dashboard.json"))));
  std::vector<std::string> queries;
  for (const Json& panel : dashboard["panels"].items()) {
    for (const Json& target : panel["targets"].items()) {
      std::string& query = queries.emplace_back(target["expr"].as_string());
      if (const auto at = query.find("$__"); at != std::string::npos)
        query.replace(at, query.find(']', at) - at, "5m");
    }
  }
  return queries;
}

/// Has promtool parse the queries. The exit status is 77 if promtool is not available.
inline Finished check_queries(const std::vector<std::string>& queries) {
  Json rules;
  for (const std::string& query : queries)
    rules.push({{"record", concat("panel", rules.size())}, {"expr", query}});
  const Json groups{{"groups", Json::array({{{"name", "dashboard"}, {"rules", rules}}})}};
  const Scratch directory;
  return run(
      {{source_path("scripts/promtool"), "check", "rules", directory.write("rules.yaml", groups.dump())}},
      std::chrono::minutes(5));
}

}  // namespace davit::test
