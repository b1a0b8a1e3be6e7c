// Tests deploy/monitoring/sandbox-dashboard.json.

#include "support/dashboard.hpp"
#include "extensions_fixture.hpp"

#include <regex>

namespace davit::test {
namespace {

using SandboxDashboard = ExtensionsTest;

TEST_F(SandboxDashboard, HasValidQueriesOfMetricsThatAreServed) {
  create_template();
  create_pool("warm", 0);
  create_claim("a");
  run_pod("a");
  ASSERT_TRUE(claim_reports("a", ready));
  create("woken", "operatingMode: Suspended", R"(annotations: {davit/suspended-by: idle,
      davit/suspended-at: '2020-01-01T00:00:00Z', davit/last-activity: '2021-01-01T00:00:00Z'})");
  create("sleeping", "operatingMode: Suspended", "annotations: {davit/suspended-by: idle}");

  const std::vector<std::string> queries = dashboard_queries("sandbox");
  // The pattern leaves out the router's metrics, which another plugin serves.
  const std::regex metric_name(R"((agent|davit)_sandbox\w+)");
  for (const std::string& query : queries) {
    if (std::smatch name; std::regex_search(query, name, metric_name)) {
      ASSERT_TRUE(eventually([&] { return host.metric(name.str()).has_value(); })) << name.str();
    }
  }
  const Finished checked = check_queries(queries);
  DAVIT_REQUIRE(checked.status != 77, checked.err);
  EXPECT_EQ(checked.status, 0) << checked;
}

}  // namespace
}  // namespace davit::test
