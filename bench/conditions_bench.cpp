// Measures davit where the API server is far away, a webhook is slow or hangs, or namespaces are many. It
// also compares a plan with a restart. docs/performance.md explains the figures.

#include "chart.hpp"
#include "controller_scenarios.hpp"
#include "delay_proxy.hpp"
#include "net/client.hpp"
#include "support/slow_webhook.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <future>
#include <iomanip>
#include <iostream>
#include <optional>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

struct Condition {
  std::string name;
  std::chrono::milliseconds round_trip{};
  std::chrono::milliseconds webhook{};
};

struct Variant {
  std::string name;
  Build build;
  /// If this is null, the config has no `cluster.maxWritesInFlight`.
  Json fixed_limit;
  std::vector<Figures> rounds;
};

// Creates COUNT Sandboxes at once, and meanwhile a claim every quarter of a second, while the pool lasts.
Figures measure_burst_with_claims(const Condition& condition, const Variant& variant) {
  constexpr std::size_t pool_size = 40;
  const std::size_t count = std::stoul(setting("COUNT", "1000"));
  Stage stage;
  const std::string& server = stage.cluster.server();
  const DelayProxy proxy(static_cast<std::uint16_t>(std::stoul(server.substr(server.rfind(':') + 1))),
                         condition.round_trip);
  const Json config = yaml("plugins: {sandbox: {config: {extensions: true}}}")
                          .set("cluster", {{"maxWritesInFlight", variant.fixed_limit}});
  const Process host(stage.davit(variant.build, config.dump(), concat("https://127.0.0.1:", proxy.port())));
  WarmPool pool(stage, host, pool_size, false);
  Workload load(stage.cluster, sandboxes(), false);
  std::optional<SlowWebhook> webhook;
  if (condition.webhook > 0ms) webhook.emplace(stage.cluster, "default", condition.webhook);

  auto burst = std::async(std::launch::async, [&] {
    const os::Instant began = os::Clock::now();
    const double idle_before = idle_seconds();
    load.make("burst", count, 8, false);
    const double seconds = seconds_since(began);
    // The share of time in which the cores are busy does not vary with the machine's speed, as the rate does.
    return Figures{{"a second", static_cast<double>(count) / seconds},
                   {"% busy", 100 * (1 - (idle_seconds() - idle_before) / seconds)}};
  });
  std::vector<double> claims;
  while (claims.size() < pool_size && burst.wait_for(250ms) == std::future_status::timeout)
    claims.push_back(pool.claims.make(concat("claim-", claims.size()), 1, 1, true).front());
  Figures figures = burst.get();
  figures["claim ms"] = quantile(claims) * 1000;
  return figures;
}

void print_medians(const Condition& condition, const std::vector<Variant>& variants) {
  double best = 0;
  for (const Variant& one : variants) {
    if (!one.fixed_limit.is_null()) best = std::max(best, median_of(one.rounds, "a second"));
  }
  std::cout << '\n'
            << std::left << std::setw(22) << condition.name
            << "Sandboxes a second  Of the best fixed  Cores busy, %  Claim, ms\n";
  for (const Variant& one : variants) {
    const double rate = median_of(one.rounds, "a second");
    std::cout << std::setw(22) << one.name << std::setw(20) << short_number(rate) << std::setw(19)
              << short_number(rate / best) << std::setw(15) << short_number(median_of(one.rounds, "% busy"))
              << short_number(median_of(one.rounds, "claim ms")) << '\n';
  }
  std::cout << '\n' << std::flush;
}

TEST(Conditions, TheDefaultWriteLimitAgainstFixedOnes) {
  std::vector<Variant> lineup{{"default", Build::own()}};
  if (!setting("BASELINE").empty()) lineup.push_back({"baseline", {setting("BASELINE")}});
  const std::string limits = setting("LIMITS", "16,48");
  for (const std::string_view limit : split(limits, ','))
    lineup.push_back({concat("fixed at ", limit), Build::own(), Json::parse(limit)});

  for (const Condition& condition : {Condition{"near"}, Condition{"20ms", 20ms}, Condition{"80ms", 80ms},
                                     Condition{"webhook", 0ms, 300ms}}) {
    if (!setting("ONLY").empty() && setting("ONLY") != condition.name) continue;
    std::vector<Variant> variants = lineup;
    for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
      for (Variant& one : variants)
        print(concat(condition.name, ", ", one.name),
              one.rounds.emplace_back(measure_burst_with_claims(condition, one)));
    }
    print_medians(condition, variants);
  }
}

// Times claims and Sandboxes one at a time, for longer than the webhook's timeout.
Figures measure_one_at_a_time(WarmPool& pool, Workload& load, const std::string& prefix) {
  std::vector<double> claims;
  std::vector<double> boxes;
  for (int i = 0; i < 50; ++i) {
    claims.push_back(pool.claims.make(concat(prefix, "-claim-", i), 1, 1, true).front() * 1000);
    std::this_thread::sleep_for(150ms);
    boxes.push_back(load.make(concat(prefix, "-box-", i), 1, 1, true).front() * 1000);
    std::this_thread::sleep_for(100ms);
  }
  return {{"claim ms", quantile(claims)},
          {"claim 95th ms", quantile(claims, 0.95)},
          {"Sandbox ms", quantile(boxes)},
          {"Sandbox 95th ms", quantile(boxes, 0.95)}};
}

TEST(Conditions, BesideANamespaceWithFiveHundredStuckSandboxes) {
  std::vector<Figures> usual;
  std::vector<Figures> crowded;
  for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
    Stage stage;
    const Process host(stage.davit(Build::own(), "plugins: {sandbox: {config: {extensions: true}}}"));
    WarmPool pool(stage, host, 20, false);
    const Workload::Kind kind = sandboxes();
    Workload load(stage.cluster, kind, false);
    print("usual", usual.emplace_back(measure_one_at_a_time(pool, load, "usual")));

    const std::string stuck = stage.cluster.fresh_namespace();
    const SlowWebhook webhook(stage.cluster, stuck, 1h);
    for (int i = 0; i < 500; ++i) {
      const std::string name = concat("stuck-", i);
      stage.cluster.create(concat("/apis/", kind.api_version, "/namespaces/", stuck, "/", kind.plural),
                           {{"apiVersion", kind.api_version},
                            {"kind", kind.name},
                            {"metadata", {{"name", name}}},
                            {"spec", kind.spec(name)}});
    }
    print("500 stuck", crowded.emplace_back(measure_one_at_a_time(pool, load, "crowded")));
  }
  Figures ratios = usual.front();
  for (auto& [name, ratio] : ratios) ratio = median_of(crowded, name) / median_of(usual, name);
  print("Ratios of the medians", ratios);
}

// A restart has ended when the host has reconciled every Sandbox once, which is also what a plan does.
TEST(Conditions, APlanBesideARestart) {
  const std::size_t count = std::stoul(setting("COUNT", "2000"));
  Stage stage;
  const std::string admin = concat("127.0.0.1:", free_port());
  const Command command =
      stage.davit(Build::own(), concat("{admin: {listen: '", admin, "'}, plugins: {sandbox: {}}}"));
  {
    const Process host(command);
    stage.cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
    Workload(stage.cluster, sandboxes()).make("box", count, 8, false);
    settle(host);
  }
  const auto has_reconciled_all = [&] {
    const Json status =
        Json::parse(net::Client(net::parse_url("http://" + admin), {}).send({.target = "/status"}, {}).body);
    return std::cmp_greater_equal(status["controllers"].item(0)["reconciles"].as_int(), count);
  };
  Command plan = command;
  plan.words.at(1) = "plan";

  std::vector<Figures> rounds;
  for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
    Figures& figures = rounds.emplace_back();
    os::Instant began = os::Clock::now();
    const Finished planned = run(plan);
    figures["plan s"] = seconds_since(began);
    ASSERT_EQ(planned.status, 0) << planned;

    began = os::Clock::now();
    const Process host(command);
    must(eventually([&] { return host.err(); }, testing::HasSubstr("serving probes")));
    // `eventually` waits ever longer between its attempts, which would add to the time.
    while (!has_reconciled_all()) std::this_thread::sleep_for(20ms);
    figures["restart s"] = seconds_since(began);
    print("davit", figures);
  }
  print("Medians", {{"plan s", median_of(rounds, "plan s")}, {"restart s", median_of(rounds, "restart s")}});
}

TEST(Conditions, InTwoHundredNamespaces) {
  Stage stage;
  Json config = yaml("{cluster: {namespaces: [default]}, plugins: {sandbox: {config: {extensions: true}}}}");
  for (int i = 1; i < 200; ++i)
    config.edit("cluster").edit("namespaces").push(stage.cluster.fresh_namespace());
  for (int round = 0; round < std::stoi(setting("ROUNDS", "3")); ++round) {
    const Process host(stage.davit(Build::own(), config.dump()));
    stage.cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
    Workload(stage.cluster, sandboxes()).make(concat("round-", round), 1, 1, true);
    settle(host);
    const auto entries = [&](std::string_view name) {
      return std::filesystem::directory_iterator(concat("/proc/", host.pid(), "/", name));
    };
    const auto is_socket = [](const std::filesystem::directory_entry& entry) { return entry.is_socket(); };
    print("davit", {{"threads", static_cast<double>(std::ranges::distance(entries("task")))},
                    {"sockets", static_cast<double>(std::ranges::count_if(entries("fd"), is_socket))},
                    {"peak MiB", mebibytes(host, "VmHWM")}});
  }
}

}  // namespace
}  // namespace davit::test
