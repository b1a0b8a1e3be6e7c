// Puts the operator layer through the fault sweep, with the WebApp example and with a child that has no
// owner.

#include "integration/sdk/fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

void run_webapp(Trial& trial, bool is_post_idempotent) {
  Catalog catalog;
  catalog.knows_repeats = is_post_idempotent;
  trial.start_host({.config = {{"plugins", {{"webapp", catalog.plugin()}}}}});
  trial.observe("entries in the catalog", [&] { return Json(catalog.entries().size()); });
  trial.invariant("the catalog lists the application at most once",
                  [&] { return catalog.entries().size() <= 1; });
  trial.simulate([&] {
    const Json deployment = trial.get("apps/v1", "deployments/shop");
    if (deployment["status"]["observedGeneration"] != deployment["metadata"]["generation"])
      trial.cluster().patch(trial.path("apps/v1", "deployments/shop/status"), rolled_out(deployment));
  });
  const auto app = [&] { return trial.get("example.com/v1", "webapps/shop"); };
  const auto pod_template = [&] { return trial.get("apps/v1", "deployments/shop")["spec"]["template"]; };

  trial.apply_yaml(shop_secret);
  trial.apply_yaml(shop("{secretName: shop, ingress: {host: shop.example.com}}"));
  trial.settle("the WebApp is ready", [&] { return is_condition_true(app()["status"], "Ready"); });

  const Json before = pod_template();
  trial.cluster().patch(trial.path("v1", "secrets/shop"), yaml("stringData: {PASSWORD: changed}"));
  trial.apply_yaml(shop("secretName: shop"));
  trial.settle("the Pods have rolled and the Ingress is gone", [&] {
    return pod_template() != before && trial.get("networking.k8s.io/v1", "ingresses/shop").is_null() &&
           app()["status"]["observedGeneration"] == 2 && is_condition_true(app()["status"], "Ready");
  });

  trial.cluster().remove(trial.path("example.com/v1", "webapps/shop"));
  trial.settle("the WebApp is gone", [&] { return app().is_null() && catalog.entries().empty(); });
}

TEST(WebApp, SurvivesEveryFault) {
  EXPECT_TRUE(sweep(cluster_with_crds(), [](Trial& trial) { run_webapp(trial, true); }));
}

TEST(WebApp, FailsTheSweepIfItsPostIsNotIdempotent) {
  const auto scenario = [](Trial& trial) { run_webapp(trial, false); };
  const testing::AssertionResult result = sweep(cluster_with_crds(), scenario, {.only = "status:1:500"});
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), testing::HasSubstr("the catalog lists the application at most once"));
}

TEST(Bundle, NeverLeavesBehindAChildThatItCannotOwn) {
  EXPECT_TRUE(sweep(cluster_with_crds(), [](Trial& trial) {
    trial.start_host({.config = {{"plugins", {{"keeper", keeper()}}}}});
    const auto has_role = [&] {
      return !trial.cluster().get("/apis/rbac.authorization.k8s.io/v1/clusterroles/" + trial.ns()).is_null();
    };
    const auto bundle = [&] { return trial.get("test.example.com/v1", "bundles/b"); };
    trial.invariant("the ClusterRole does not outlive the Bundle",
                    [&] { return !bundle().is_null() || !has_role(); });

    trial.apply_yaml(
        "{apiVersion: test.example.com/v1, kind: Bundle, metadata: {name: b}, spec: {role: true, maps: "
        "[a]}}");
    trial.settle("the Bundle is ready",
                 [&] { return is_condition_true(bundle()["status"], "Ready") && has_role(); });
    trial.cluster().remove(trial.path("test.example.com/v1", "bundles/b"));
    trial.settle("the Bundle is gone", [&] { return bundle().is_null(); });
  }));
}

}  // namespace
}  // namespace davit::test
