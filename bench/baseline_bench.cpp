// Measures this build against the build in the directory BASELINE. docs/performance.md explains the figures.

#include "admission_scenarios.hpp"
#include "chart.hpp"
#include "controller_scenarios.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <array>
#include <iomanip>
#include <iostream>
#include <map>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

// These settings save requests to the API server, and each gives up something that the defaults promise.
constexpr std::string_view lean_settings = "{sandbox: {annotatePodName: false, claims: {events: false}}}";

struct Contender {
  std::string name;
  Build build;
  bool is_baseline = false;
  /// The figures of each round, by scenario.
  std::map<std::string, std::vector<Figures>> rounds;
};

struct Scenario {
  std::string name;
  std::function<Figures(Stage&, const Contender&)> measure;
};

struct Row {
  std::string scenario;
  std::string figure;
  std::string_view title;
  std::string_view aim;
};

// Returns groups of scenarios. Those of one group share a control plane, which saves the time to start one.
std::vector<std::vector<Scenario>> scenarios() {
  const auto burst = [](Stage& stage, const Contender& one) {
    return measure_burst(stage, stage.davit(one.build, "plugins: {sandbox: {}}"), sandboxes(),
                         std::stoul(setting("COUNT", "2000")));
  };
  // Release 1.0 annotates a claim a second after it is Ready, so the baseline is timed only until Ready.
  const auto claims = [](Stage& stage, const Contender& one) {
    return measure_claims(stage, one.build, {.pool_size = 200, .awaits_annotations = !one.is_baseline});
  };
  const auto idle = [](Stage& stage, const Contender& one) { return measure_idling(stage, one.build, 1s); };
  const auto admission = [](Stage& stage, const Contender& one) {
    Figures figures = measure_review_rate(stage, one.build, 2s);
    figures.merge(measure_review_latency(stage, one.build, 2));
    figures["tail"] = figures["listing p99 ms"] / figures["p99 ms"];
    return figures;
  };
  std::vector<std::vector<Scenario>> groups{{{"burst", burst}},
                                            {{"idle", idle}, {"admission", admission}, {"claims", claims}}};
  const std::string only = setting("ONLY");
  for (std::vector<Scenario>& group : groups)
    std::erase_if(group, [&](const Scenario& one) { return !only.empty() && one.name != only; });
  std::erase_if(groups, [](const std::vector<Scenario>& group) { return group.empty(); });
  return groups;
}

void print_medians(std::span<const Contender> contenders) {
  static const auto rows = std::to_array<Row>({
      {"burst", "cpu", "Controller CPU, s", "ratio 0.5"},
      {"burst", "peak", "Peak memory, MiB", "ratio 0.9"},
      {"burst", "wall", "Until all are Ready, s", "ratio 0.9; lean 0.7"},
      {"burst", "writes", "Writes for a Sandbox", ""},
      {"claims", "writes each", "Writes for a claim and its refill", "8"},
      {"claims", "median ms", "Warm claim, one at a time, ms", "ratio 0.8"},
      {"idle", "MiB", "The five plugins of 1.0 idle, MiB", "20"},
      {"admission", "reviews a second", "Reviews a second on one core", "ratio 2"},
      // A median far above 1 ms shows that the host fell behind, and the percentiles then measure the
      // backlog.
      {"admission", "p50 ms", "Median at 1,000 a second, ms", ""},
      {"admission", "p99 ms", "99th percentile with no list, ms", ""},
      {"admission", "listing p99 ms", "99th percentile during a list, ms", ""},
      {"admission", "tail", "During a list, times that with none", "2"},
  });
  std::cout << std::left << std::setw(38) << "Medians";
  for (const Contender& one : contenders)
    std::cout << std::setw(10) << one.name << (one.is_baseline ? "" : "ratio   ");
  std::cout << "aim\n";
  for (const Row& row : rows) {
    if (!contenders.front().rounds.contains(row.scenario)) continue;
    std::cout << std::setw(38) << row.title;
    const double baseline = median_of(contenders.front().rounds.at(row.scenario), row.figure);
    for (const Contender& one : contenders) {
      const double median = median_of(one.rounds.at(row.scenario), row.figure);
      std::cout << std::setw(10) << short_number(median);
      if (!one.is_baseline) std::cout << std::setw(8) << short_number(median / baseline);
    }
    std::cout << row.aim << '\n';
  }
}

TEST(Baseline, AlternatesWithThisBuild) {
  ASSERT_NE(setting("BASELINE"), "") << "set BASELINE to a build directory";
  ASSERT_FALSE(scenarios().empty()) << "ONLY must be burst, idle, admission or claims";
  std::vector<Contender> contenders{{"baseline", {setting("BASELINE")}, true},
                                    {"default", Build::own()},
                                    {"lean", {Build::own().directory, yaml(lean_settings)}}};
  for (const std::vector<Scenario>& group : scenarios()) {
    for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
      for (Contender& one : contenders) {
        // Each run has a new control plane, so that each build installs its own CRDs.
        Stage stage;
        for (const auto& [name, measure] : group)
          print(concat(name, ", ", one.name), one.rounds[name].emplace_back(measure(stage, one)));
      }
    }
  }
  std::cout << "\nThe lean settings are " << lean_settings << "\n\n";
  print_medians(contenders);
}

}  // namespace
}  // namespace davit::test
