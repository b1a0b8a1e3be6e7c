// Tests the spans that reconciles export.

#include "extensions_fixture.hpp"
#include "support/scripted_server.hpp"

namespace davit::test {
namespace {

struct CollectorHolder {
  ScriptedServer collector{[](Exchange& exchange) { exchange.reply(200, "{}"); }};
};

class Tracing : protected CollectorHolder, public ExtensionsTest {
 protected:
  Tracing() : ExtensionsTest({.config = {{"tracing", {{"endpoint", collector.url()}}}}}) {}

  [[nodiscard]] Json::Array spans() const {
    Json::Array found;
    for (const Received& request : collector.requests()) {
      EXPECT_EQ(request.path, "/v1/traces");
      const Json scope = yaml(request.body)["resourceSpans"].item(0)["scopeSpans"].item(0);
      for (const Json& span : scope["spans"].items()) found.push_back(span);
    }
    return found;
  }
};

TEST_F(Tracing, AClaimAndItsSandboxJoinTheClientsTrace) {
  const std::string trace = "4bf92f3577b34da6a3ce929d0e0e4736";
  const std::string parent = "00f067aa0ba902b7";
  const std::string context = Json{{"traceparent", concat("00-", trace, "-", parent, "-01")}}.dump();
  create_template();
  create_pool("warm", 0);
  Json claim = yaml(
      "{apiVersion: extensions.agents.x-k8s.io/v1beta1, kind: SandboxClaim, "
      "spec: {warmPoolRef: {name: warm}}}");
  claim.set("metadata", {{"name", "a"}, {"annotations", {{"opentelemetry.io/trace-context", context}}}});
  cluster.create(path("sandboxclaims"), claim);

  for (const char* name : {"ReconcileSandboxClaim", "ReconcileSandbox"}) {
    const Json span{{"name", name}, {"traceId", trace}, {"parentSpanId", parent}};
    EXPECT_TRUE(eventually([&] { return spans(); }, testing::Contains(includes(span))));
  }
}

}  // namespace
}  // namespace davit::test
