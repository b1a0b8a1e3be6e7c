// Tests that writes which the API server rejects or mutates are reported, and are retried rarely.

#include "proxied_fixture.hpp"

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int object_count = 40;

class Rejections : public ProxiedTest {
 protected:
  /// Creates a ResourceQuota of zero for `counted`, and waits until the API server rejects a dry run of
  /// `probe`.
  void forbid(std::string_view counted, std::string_view resource, const Json& probe) {
    const Json none{{counted, "0"}};
    cluster.create(path("resourcequotas"), {{"metadata", {{"name", "none"}}}, {"spec", {{"hard", none}}}});
    cluster.patch(path("resourcequotas", "none/status"), {{"status", {{"hard", none}, {"used", none}}}});
    must(eventually([&] {
      try {
        cluster.create(concat(path(resource), "?dryRun=All"), probe);
        return false;
      } catch (const Error& error) {
        return std::string_view(error.what()).find("exceeded quota") != std::string_view::npos;
      }
    }));
  }
  void forbid_pods() {
    forbid("pods", "pods", yaml("{metadata: {name: probe}, spec: {containers: [{name: a, image: a}]}}"));
  }
  void forbid_sandboxes() {
    forbid("count/sandboxes.agents.x-k8s.io", "sandboxes",
           yaml("{apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: probe}, "
                "spec: {podTemplate: {spec: {containers: [{name: a, image: a}]}}}}"));
  }

  /// Acts as a mutating webhook on new Sandboxes.
  void rewrite_sandboxes(const std::function<void(Json&)>& edit) {
    proxy.intercept(
        [](const Received& request) {
          return request.method == "POST" && request.path.ends_with("/sandboxes");
        },
        [edit](Exchange& exchange) {
          Json sandbox = Json::parse(exchange.request().body);
          edit(sandbox);
          exchange.reply(201, ControlPlane::shared().create(exchange.request().path, sandbox).dump());
        });
  }
};

TEST_F(Rejections, SandboxesOverQuotaReportWhyAndBackOff) {
  forbid_pods();
  for (int i = 0; i < object_count; ++i) create(concat("box-", i));
  for (int i = 0; i < object_count; ++i) {
    ASSERT_TRUE(eventually([&] { return warnings(concat("box-", i), "ReconcilerError"); },
                           ElementsAre(HasSubstr("quota"))));
  }
  // With only a per-object backoff, each Sandbox would retry six times in this period.
  const auto before = count("POST", "/pods");
  EXPECT_TRUE(consistently([&] { return count("POST", "/pods") - before; }, testing::Le(object_count), 4s));
  EXPECT_LE(before, 2 * object_count);
  EXPECT_EQ(count("GET", "/pods/box-0"), 0);

  cluster.remove(path("resourcequotas", "none"));
  EXPECT_TRUE(eventually([&] { return cluster.list(path("pods")); }, SizeIs(object_count)));
}

TEST_F(Rejections, ClaimsOverQuotaReportWhyAndBackOff) {
  forbid_sandboxes();
  create_template();
  create_pool("warm", 0);
  for (int i = 0; i < object_count; ++i) create_claim(concat("c", i));
  for (int i = 0; i < object_count; ++i) {
    ASSERT_TRUE(
        eventually([&] { return cluster.get(path("sandboxclaims", concat("c", i)))["status"].dump(); },
                   HasSubstr("quota")));
  }
  const auto before = count("POST", "/sandboxes");
  EXPECT_TRUE(
      consistently([&] { return count("POST", "/sandboxes") - before; }, testing::Le(object_count), 4s));
  EXPECT_LE(before, 2 * object_count);
}

TEST_F(Rejections, APoolReportsThatItsSandboxesAreOverQuotaAndFillsOnceThatIsLifted) {
  forbid_sandboxes();
  create_template();
  create_pool("warm", 5);
  EXPECT_TRUE(eventually([&] { return warnings("warm", "FailedCreate"); }, ElementsAre(HasSubstr("quota"))));
  cluster.remove(path("resourcequotas", "none"));
  EXPECT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(5)));
}

TEST_F(Rejections, APoolReportsThatItsPodsAreOverQuota) {
  forbid_pods();
  create_template();
  create_pool("warm", 3);
  EXPECT_TRUE(eventually([&] { return warnings("warm", "MemberFailed"); }, ElementsAre(HasSubstr("quota"))));
}

TEST_F(Rejections, APoolOverTheLimitCreatesNothingAndReportsWhy) {
  create_template();
  create_pool("warm", 2'000'000'000);
  EXPECT_TRUE(
      eventually([&] { return warnings("warm", "TooLarge"); }, Contains(HasSubstr("pools.maxReplicas"))));
  EXPECT_THAT(pooled_sandboxes(), IsEmpty());
  edit_spec("sandboxwarmpools", "warm", "replicas: 1");
  EXPECT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(1)));
}

TEST_F(Rejections, ARecreatePoolSettlesThoughAWebhookMutatesItsSandboxes) {
  rewrite_sandboxes([](Json& sandbox) {
    sandbox.edit("spec")
        .edit("podTemplate")
        .edit("spec")
        .set("containers", yaml("[{name: main, image: mirror}]"));
  });
  create_template();
  const std::vector<std::string> first = fill_pool(2, "updateStrategy: {type: Recreate}");
  host.start();
  create_claim("a");
  EXPECT_THAT(first, Contains(bound_sandbox("a")));
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, 3));

  edit_spec("sandboxtemplates", "shell", "podTemplate: {spec: {containers: [{name: main, image: new}]}}");
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, 5));
  EXPECT_TRUE(consistently([&] { return count("POST", "/sandboxes"); }, 5, settling_time));
}

TEST_F(Rejections, APoolStopsWhenAWebhookRemovesItsSandboxesLabel) {
  rewrite_sandboxes([](Json& sandbox) { sandbox.edit("metadata").erase("labels"); });
  create_template();
  create_pool("warm", 3);
  EXPECT_TRUE(eventually([&] { return warnings("warm", "FailedCreate"); }, Contains(HasSubstr("webhook"))));
  EXPECT_TRUE(consistently([&] { return count("POST", "/sandboxes"); }, 1, settling_time));
  EXPECT_THAT(cluster.list(path("sandboxes")), IsEmpty());
}

}  // namespace
}  // namespace davit::test
