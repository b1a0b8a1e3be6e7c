// Tests the sweep itself: it passes a correct plugin, and finds the bug in one that trusts its cache.

#include "support/paths.hpp"

#include <davit/testing.hpp>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

HostOptions with_plugins(std::string_view plugins) {
  return {.config = {{"pluginPath", Json::array({build_path("tests/plugins"), build_path("sdk/examples")})},
                     {"plugins", yaml(plugins)}}};
}

void stamp_a_config_map(Trial& trial) {
  trial.start_host(with_plugins("stamp: {}"));
  trial.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
  trial.settle("the ConfigMap is stamped",
               [&] { return trial.get("v1", "configmaps/a")["metadata"]["labels"].contains("seen"); });
}

Scenario delete_an_orphan(bool confirms) {
  return [=](Trial& trial) {
    trial.start_host(with_plugins(concat(
        "careless: {config: {mistake: trust-the-cache, confirms: ", confirms ? "true" : "false", "}}")));
    trial.apply_yaml("{apiVersion: v1, kind: Secret, metadata: {name: kept}}");
    trial.settle("the Secret exists", [] { return true; });
    trial.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}");
    trial.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: orphan}}");
    trial.settle("the orphan is deleted", [&] { return trial.get("v1", "configmaps/orphan").is_null(); });
  };
}

TEST(Sweep, PassesASoundPlugin) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), stamp_a_config_map));
}

TEST(Sweep, PassesAPluginThatConfirmsBeforeItDeletes) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), delete_an_orphan(true)));
}

TEST(Sweep, FindsADeleteThatRestsOnALateCacheAndNamesTheFault) {
  const auto result = sweep(ControlPlane::shared(), delete_an_orphan(false), {.only = "secrets:1:late"});
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), AllOf(HasSubstr("DAVIT_SWEEP_FAULT=watch:secrets:1:late"),
                                      HasSubstr("deleted what the clean run kept: ConfigMap kept"),
                                      HasSubstr("/configmaps/kept -> OK")));
}

TEST(Sweep, FindsNoFaultInAFailoverOrAProxysPageEvenIfThePluginTrustsItsCache) {
  const auto trusting = [](Trial& trial) {
    trial.start_host(with_plugins("careless: {config: {mistake: trust-the-cache}}"));
    trial.apply_yaml("{apiVersion: v1, kind: Secret, metadata: {name: kept}}");
    trial.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: orphan}}");
    trial.wait_until("the orphan is deleted", [&] { return trial.get("v1", "configmaps/orphan").is_null(); });
    trial.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}");
    trial.settle("the other ConfigMap exists", [] { return true; });
  };
  EXPECT_TRUE(sweep(ControlPlane::shared(), trusting, {.only = "secrets:1:failover"}));
  EXPECT_TRUE(sweep(ControlPlane::shared(), trusting, {.only = "secrets:1:html-404"}));
}

TEST(Sweep, ReportsABrokenInvariant) {
  const auto result = sweep(ControlPlane::shared(), [](Trial& trial) {
    trial.invariant("there is no ConfigMap", [&] { return trial.list("v1", "configmaps").empty(); });
    stamp_a_config_map(trial);
  });
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), HasSubstr("an invariant is broken: there is no ConfigMap"));
}

}  // namespace
}  // namespace davit::test
