// Tests reloading the config and the plugins of a running host.

#include "live_fixture.hpp"
#include "os/cancel_scope.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

namespace davit::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

using Reload = LiveTest;

constexpr std::string_view greeting_hi = "plugins: {crashing: {config: {greeting: hi}}}";

TEST_F(Reload, ASwappedSymlinkOrAnOverwrittenPluginIsNoticedWithNoSignal) {
  start();
  // The files are laid out as the kubelet mounts a ConfigMap.
  directory.write("v1/config.yaml", config().dump());
  directory.write("v2/config.yaml", apply_merge_patch(config(), yaml(greeting_hi)).dump());
  fs::create_symlink("v1", directory.path("data"));
  fs::create_symlink(directory.path("data/config.yaml"), directory.path("link"));
  fs::rename(directory.path("link"), host->config_file());
  ASSERT_TRUE(logs(*host, "reloaded"));
  EXPECT_THAT(host->log(), testing::Not(HasSubstr("plugin stopped")));

  fs::create_symlink("v2", directory.path("next"));
  fs::rename(directory.path("next"), directory.path("data"));
  EXPECT_TRUE(eventually([&] { return stamp(); }, "hi.edition-000"));
  upgrade(1);
  EXPECT_TRUE(eventually([&] { return stamp(); }, "hi.edition-001"));
  EXPECT_TRUE(reconciles());
  EXPECT_EQ(lists_of("configmaps"), 1);
}

TEST_F(Reload, APluginComesWithThePortAndLeaseThatItNeedsAndTakesThemAwayAgain) {
  start();
  const std::string configuration =
      "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + ns;
  // The RBAC rules that `davit manifests` prints do not let a host delete a webhook configuration that it
  // still uses.
  cluster.patch("/apis/rbac.authorization.k8s.io/v1/clusterroles/" + ns,
                yaml("[{op: add, path: /rules/-, value: {apiGroups: ['*'], resources: "
                     "[mutatingwebhookconfigurations], verbs: [get, delete]}}]"));
  ASSERT_THAT(reload("plugins: {crashing: {enabled: false}}"), includes(yaml("ok: true")));
  EXPECT_NO_THROW(stamp());
  EXPECT_THAT(status(),
              includes(yaml("{plugins: [], controllers: [], webhooks: [], leadership: not needed}")));
  EXPECT_TRUE(eventually([&] { return status()["caches"]; }, Json::array()));
  EXPECT_TRUE(eventually([&] { return cluster.get(configuration); }, Json()));
  EXPECT_EQ(cluster.get(lease_path())["spec"]["holderIdentity"], "");
  EXPECT_EQ(host->metric("controller_runtime_reconcile_total"), std::nullopt);

  host->start();
  ASSERT_TRUE(eventually([&] { return host->fetch("/readyz").status; }, 200));
  ASSERT_THAT(reload("plugins: {crashing: {enabled: true}}"), includes(yaml("ok: true")));
  EXPECT_TRUE(reconciles());
  EXPECT_TRUE(eventually([&] { return stamp(); }, "hello.edition-000"));
  EXPECT_EQ(status()["leadership"], "leader");
}

TEST_F(Reload, ABadConfigOrPluginChangesNothingAndSaysWhy) {
  start();
  const auto is_refused = [&](const Json& outcome, const std::string& cause) {
    EXPECT_EQ(outcome["ok"], Json(false));
    EXPECT_THAT(std::string(outcome["error"].as_string()), HasSubstr(cause));
    EXPECT_EQ(host->metric("davit_config_last_reload_successful"), 0);
    EXPECT_EQ(stamp(), "hello.edition-000") << cause;
    EXPECT_TRUE(reconciles()) << cause;
  };
  is_refused(reload("plugins: {crashing: {config: {greting: hi}}}"), "greting");
  is_refused(reload("plugins: {crashing: {config: {greting: null, greeting: hi, fail: setup}}}"),
             "setup failed: told to fail");
  is_refused(reload("plugins: {crashing: {config: {fail: start}}}"), "start failed: told to fail");
  is_refused(reload("plugins: {crashing: {config: {fail: segfault}}}"),
             R"(plugin="crashing" version="edition-000" in="its setup")");
  fs::resize_file(directory.path("crashing.so"), 5000);
  is_refused(reload("plugins: {crashing: {config: {fail: null}}}"), "truncated");
  EXPECT_TRUE(logs(*host, "cannot reload"));
  EXPECT_EQ(lists_of("configmaps"), 1);

  upgrade(2);
  EXPECT_TRUE(eventually([&] { return stamp(); }, "hi.edition-002"));
  EXPECT_TRUE(eventually([&] { return status()["config"]; }, includes(yaml("{ok: true, error: null}"))));
}

TEST_F(Reload, ASettingThatNeedsARestartSaysSoAndTheRestApplies) {
  start();
  EXPECT_THAT(reload("{cluster: {maxWritesInFlight: 3}, log: {level: warning}, plugins: {crashing: {config: "
                     "{greeting: hi}}}}"),
              includes(yaml("{ok: true, needsRestart: [cluster.maxWritesInFlight]}")));
  EXPECT_EQ(stamp(), "hi.edition-000");
  EXPECT_EQ(host->metric("davit_config_restart_needed"), 1);
  EXPECT_THAT(host->log(), HasSubstr("only after a restart keys=cluster.maxWritesInFlight"));
  EXPECT_THAT(host->log(), testing::Not(HasSubstr("reloaded")));
}

TEST_F(Reload, APluginThatWillNotStopIsReplacedOnlyOnceItDoes) {
  start("plugins: {scripted: {enabled: true}}");
  create_map("stuck", {{"data", {{"do", "hang"}, {"until", directory.path("released")}}}});
  ASSERT_TRUE(logs(*host, "misbehaving"));

  const Json outcome = reload("plugins: {crashing: {config: {greeting: hi}}, scripted: {enabled: false}}");
  EXPECT_THAT(std::string(outcome["error"].as_string()), testing::EndsWith("to return: crashing"));
  EXPECT_THAT(status()["plugins"], includes(yaml("[{name: crashing, state: stopping}]")));
  EXPECT_EQ(stamp(), "hello.edition-000");

  directory.write("released", "");
  EXPECT_TRUE(eventually([&] { return stamp(); }, "hi.edition-000"));
  EXPECT_TRUE(reconciles());
}

TEST_F(Reload, AVersionThatIsStillStoredCannotBeTurnedOff) {
  start("{name: sandboxes, plugins: {sandbox: {config: {v1alpha1: true}}}}");
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  const std::string crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";
  cluster.patch(crd + "/status", yaml("status: {storedVersions: [v1alpha1, v1beta1]}"));
  EXPECT_THAT(reload("plugins: {sandbox: {config: {v1alpha1: false}}}").dump(),
              HasSubstr("stored as v1alpha1"));
  EXPECT_EQ(cluster.get(crd)["spec"]["versions"].size(), 2);

  cluster.patch(crd + "/status", yaml("status: {storedVersions: [v1beta1]}"));
  EXPECT_THAT(reload(), includes(yaml("ok: true")));
  EXPECT_TRUE(eventually([&] { return cluster.get(crd)["spec"]["versions"].size(); }, 1));
}

struct Memory {
  std::int64_t resident = 0;
  /// The part of that which is in mappings of plugins' files.
  std::int64_t in_plugins = 0;
};

// Returns the host's memory in KiB.
Memory memory_of(const Host& host) {
  Memory memory;
  bool is_plugin = false;
  std::ifstream maps(concat("/proc/", host.pid(), "/smaps"));
  for (std::string line; std::getline(maps, line);) {
    if (line.find('-') < line.find(' ')) is_plugin = line.find("memfd:") != std::string::npos;
    if (!line.starts_with("Rss:")) continue;
    memory.resident += std::stoll(line.substr(4));
    memory.in_plugins += is_plugin ? std::stoll(line.substr(4)) : 0;
  }
  return memory;
}

// Waits until the controller has reconciled a ConfigMap.
void await_seen(ControlPlane& cluster, const std::string& map) {
  EXPECT_TRUE(eventually([&] { return cluster.get(map)["metadata"]["annotations"]["seen"]; }, "made")) << map;
}

TEST_F(Reload, TwoHundredUpgradesUnderLoadLoseNothing) {
  // Under a sanitizer each upgrade takes a second or more, so `make sanitize` asks for fewer.
  const int upgrades = std::getenv("UPGRADES") ? std::stoi(std::getenv("UPGRADES")) : 200;
  start("{name: sandboxes, plugins: {sandbox: {enabled: true}}}");
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  const std::string lease = concat("/apis/coordination.k8s.io/v1/namespaces/", ns, "/leases/sandboxes");
  const Json holder = cluster.get(lease)["spec"]["holderIdentity"];

  std::vector<std::string> failures;
  int reviews = 0;
  int made = 0;
  Memory before;
  {
    const std::jthread reviewer([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++reviews) {
        try {
          if (!stamp(reviews % 2 == 0 ? "strict" : "lenient", "review: slowly").is_string())
            failures.emplace_back("no stamp");
        } catch (const Error& error) {
          failures.emplace_back(error.what());
        }
      }
    });
    const std::jthread maker([&](const std::stop_token& stop) {
      for (; os::CancelScope(stop).sleep(100ms); ++made) {
        create_map(concat("m", made), yaml("data: {value: made}"));
        cluster.apply(yaml(concat("{apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: s",
                                  made % 50, "}, spec: {podTemplate: {metadata: {labels: {round: r", made,
                                  "}}, spec: {containers: [{name: a, image: a}]}}}}")),
                      ns);
        if (made < 50) continue;
        await_seen(cluster, maps(concat("m", made - 50)));
        cluster.remove(maps(concat("m", made - 50)));
      }
    });
    for (int edition = 1; edition <= upgrades && !HasFailure(); ++edition) {
      upgrade(edition);
      reload();
      // The first reload may have been triggered by the change of the file, before the file was complete.
      EXPECT_TRUE(eventually([&] { return status_of("plugins")["version"]; },
                             "edition-" + concat(1000 + edition).substr(1)));
      if (edition == upgrades / 2) before = memory_of(*host);
    }
  }
  const Memory after = memory_of(*host);

  EXPECT_THAT(failures, IsEmpty());
  EXPECT_GT(reviews, upgrades);
  for (int i = std::max(0, made - 50); i < made; ++i) {
    await_seen(cluster, maps(concat("m", i)));
    EXPECT_TRUE(eventually(
        [&] {
          return cluster.get(
              concat("/api/v1/namespaces/", ns, "/pods/s", i % 50))["metadata"]["labels"]["round"];
        },
        concat("r", i)));
  }
  for (const auto* const resource : {"configmaps", "pods", "services", "secrets"})
    EXPECT_EQ(lists_of(resource), 1) << resource;
  EXPECT_EQ(cluster.get(lease)["spec"]["holderIdentity"], holder);
  EXPECT_THAT(host->log(), testing::Not(HasSubstr("another instance is running")));

  const std::int64_t code = after.in_plugins - before.in_plugins;
  const std::int64_t rest = after.resident - before.resident - code;
  std::cout << reviews << " reviews and " << made
            << " changes of each kind. The second half of the upgrades left " << code
            << " KiB of code resident, and " << rest << " KiB besides.\n";
  // A sanitizer's shadow memory grows with what is mapped.
  if (!std::getenv("DAVIT_BUILD")) {
    EXPECT_LT(rest, 4096);
  }
  EXPECT_EQ(host->stop(), 0);
}

}  // namespace
}  // namespace davit::test
