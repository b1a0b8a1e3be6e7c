// Measures davit against a peer, and against itself at other sizes. docs/performance.md explains the figures.

#include "chart.hpp"
#include "controller_scenarios.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <fstream>
#include <iomanip>
#include <iostream>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

Figures measure_sandboxes(Stage& stage, std::size_t count) {
  return measure_burst(stage, stage.davit(Build::own(), "plugins: {sandbox: {}}"), sandboxes(), count);
}

void delete_sandboxes_and_pods(ControlPlane& cluster) {
  for (const std::string collection :
       {"/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes", "/api/v1/namespaces/default/pods"}) {
    const auto delete_page = [&] {
      cluster.remove(collection + "?limit=1000");
      return cluster.list(collection + "?limit=1").empty();
    };
    must(eventually(delete_page, true, 15min));
  }
}

TEST(Comparison, WithAPeerOnOneControlPlane) {
  const std::size_t count = std::stoul(setting("COUNT", "2000"));
  const bool has_own_peer = !setting("PEER").empty();
  std::vector<Figures> ours;
  std::vector<Figures> theirs;
  for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
    Stage stage;
    print("davit", ours.emplace_back(measure_sandboxes(stage, count)));
    // The peer must not have to cache davit's objects.
    delete_sandboxes_and_pods(stage.cluster);
    print("peer", theirs.emplace_back(measure_burst(stage, stage.peer(),
                                                    has_own_peer ? sandboxes() : stateful_sets(), count)));
  }

  std::vector<Pair> pairs;
  std::cout << '\n'
            << std::left << std::setw(36) << "Medians" << std::setw(10) << "davit" << std::setw(10) << "peer"
            << "ratio\n";
  for (const auto& [name, title, unit] :
       std::to_array<std::array<std::string, 3>>({{"cpu", "CPU in the burst", "s"},
                                                  {"peak", "Peak memory", "MiB"},
                                                  {"wall", "Until all are ready", "s"},
                                                  {"writes", "Writes for each", ""},
                                                  {"restart cpu", "Restart: CPU", "s"},
                                                  {"restart wall", "Restart: a new one is ready", "s"}})) {
    const Pair& pair = pairs.emplace_back(Pair{title, unit, median_of(ours, name), median_of(theirs, name)});
    std::cout << std::setw(36) << concat(title, unit.empty() ? "" : ", ", unit) << std::setw(10)
              << short_number(pair.ours) << std::setw(10) << short_number(pair.theirs)
              << short_number(pair.ours / pair.theirs) << '\n';
  }
  // Only the standard run replaces the chart that the README shows.
  const bool standard =
      !has_own_peer && setting("UPSTREAM_CRDS").empty() && count == 2000 && ours.size() >= 3;
  const std::string file = standard ? source_path("docs/comparison.svg") : build_path("comparison.svg");
  std::ofstream(file) << draw_chart(
      concat(count, " Sandboxes"),
      has_own_peer ? "the peer" : "kube-controller-manager, with one-replica StatefulSets", pairs);
  std::cout << "\nThe chart is in " << file << '\n';
}

TEST(Scale, OfSandboxes) {
  Stage stage;
  print("davit", measure_sandboxes(stage, std::stoul(setting("COUNT", "20000"))));
}

TEST(Scale, OfAPool) {
  for (const std::size_t clients : {1U, 20U}) {
    Stage stage;
    const ClaimLoad load{.pool_size = std::stoul(setting("COUNT", "200")), .clients = clients};
    print(concat(clients, " at once"), measure_claims(stage, Build::own(), load));
  }
}

TEST(Idle, WithAllFivePlugins) {
  Stage stage;
  print("idle", measure_idling(stage, Build::own(), 1min));
}

}  // namespace
}  // namespace davit::test
