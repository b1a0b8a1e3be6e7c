// `davit::http`, in a running host and in a plan.

#include "fixture.hpp"
#include "support/certificates.hpp"
#include "support/scripted_server.hpp"

#include <davit/abi/core.h>

namespace davit::test {
namespace {

Json map_that_sends(std::string_view name, const Json& request) {
  return yaml(map_that_does("http", name)).set("data", {{"do", "http"}, {"request", request.dump()}});
}

Json outbound_failure(Code code, std::string_view message) {
  return {{"code", static_cast<int>(code)}, {"error", message}};
}

class Outbound : public PlanTest {
 protected:
  void start(std::map<std::string, std::string> environment = {}) {
    host.emplace(cluster,
                 HostOptions{.config = scoped_config("planned: {}"), .environment = std::move(environment)});
  }

  Json outcome_of(const Json& request) {
    const std::string name = concat("request-", ++count_);
    cluster.create(core_path("configmaps"), map_that_sends(name, request));
    const auto read = [&] { return cluster.get(core_path("configmaps/" + name))["data"]["outcome"]; };
    must(eventually(read, Not(Json())));
    return Json::parse(read().as_string());
  }

  std::optional<Host> host;

 private:
  int count_ = 0;
};

TEST_F(Outbound, SendsTheMethodHeadersBodyAndClientCertificate) {
  const Certificate ca = Certificate::root("ca");
  const Certificate client = ca.issue("operator");
  const ScriptedServer server([](Exchange& one) { one.reply(201, "made", {{"Location", "/apps/1"}}); },
                              {.tls = ca.server()});
  start();
  Json request{{"method", "POST"},          {"url", server.url() + "/apps/"},
               {"segment", "a/b?c é"},      {"headers", {{"Authorization", "Bearer hunter2"}}},
               {"body", "payload"},         {"ca", ca.pem},
               {"certificate", client.pem}, {"key", client.key}};
  EXPECT_EQ(outcome_of(request), yaml("{status: 201, body: made, location: /apps/1}"));
  const Received received = server.requests().at(0);
  EXPECT_EQ(received.method, "POST");
  EXPECT_EQ(received.target, "/apps/a%2Fb%3Fc%20%C3%A9");
  EXPECT_EQ(received.header("authorization"), "Bearer hunter2");
  EXPECT_EQ(received.body, "payload");
  EXPECT_THAT(received.peer_certificates, Contains("operator"));

  EXPECT_EQ(outcome_of(request.set("ca", Certificate::root("other").pem))["code"], DAVIT_UNREACHABLE);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Outbound, SendsARequestOnceAndKeepsItsSecretsOutOfErrors) {
  const ScriptedServer server([](Exchange& one) {
    const std::string& path = one.request().path;
    if (path == "/refused") one.reply(503, "hunter2");
    if (path == "/moved") one.reply(307, {}, {{"Location", "/refused"}});
    if (path == "/long") one.reply(200, std::string(101, 'x'));
    if (path == "/hang") one.hang();
  });
  start();
  const auto send = [&](std::string_view method, std::string_view path, int timeout_ms = 0) {
    return outcome_of({{"method", method},
                       {"url", concat("http://me:hunter2@127.0.0.1:", server.port(), path, "?key=hunter2")},
                       {"timeoutMs", timeout_ms}});
  };
  EXPECT_THAT(send("DELETE", "/refused"),
              includes(outbound_failure(Code::Failed,
                                        concat("DELETE ", server.url(), "/refused: the status is 503"))));
  EXPECT_EQ(server.requests().at(0).header("authorization"), "Basic bWU6aHVudGVyMg==");
  EXPECT_EQ(send("POST", "/moved")["status"], 307);
  EXPECT_EQ(send("POST", "/cut"),
            outbound_failure(Code::OutcomeUnknown, concat("POST ", server.url(),
                                                          "/cut: it was sent and may have taken effect: the "
                                                          "connection was closed with no response")));
  EXPECT_EQ(send("GET", "/cut")["code"], DAVIT_UNREACHABLE);
  EXPECT_THAT(send("GET", "/long")["error"].as_string(), HasSubstr("longer than 100 bytes"));
  EXPECT_EQ(server.requests().size(), 5);
  EXPECT_EQ(send("GET", "/hang", 50)["code"], DAVIT_TIMED_OUT);
  EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));
}

TEST_F(Outbound, RejectsAMalformedRequestAndSendsNothing) {
  const ScriptedServer server([](Exchange& one) { one.reply(200); });
  start();
  for (const auto& [members, cause] : std::map<std::string, std::string>{
           {R"(headers: {Token: "hunter2\r\nAdmin: yes"})", "the Token header contains a control character"},
           {"headers: {'Token: hunter2': ''}", "the name of header 1 is not valid"},
           {"segment: ..", "the URL's path has a segment"},
           {"method: GET /", "is not an HTTP method"},
           {"key: hunter2", "must be given together"},
           {"url: 'hunter2 '", "it is not a URL"}}) {
    const Json outcome = outcome_of(apply_merge_patch({{"url", server.url() + "/"}}, yaml(members)));
    EXPECT_EQ(outcome["code"], DAVIT_INVALID);
    EXPECT_THAT(outcome["error"].as_string(), AllOf(HasSubstr(cause), Not(HasSubstr("hunter2"))));
  }
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Outbound, GoesThroughTheProxyOfTheEnvironment) {
  const ScriptedServer server([](Exchange& one) { one.reply(200, "proxied"); });
  const ScriptedServer proxy([&](Exchange& one) {
    one.send_raw("HTTP/1.1 200 OK\r\n\r\n");
    one.relay(server.port());
  });
  start({{"HTTP_PROXY", proxy.url()}, {"NO_PROXY", "other.test"}, {"no_proxy", "other.test"}});
  EXPECT_EQ(outcome_of({{"method", "PUT"}, {"url", "http://catalog.test/a"}})["body"], "proxied");
}

TEST(OutboundInAPlan, IsListedAsAnEffectAndNotSent) {
  const ScriptedServer server([](Exchange& one) { one.reply(500); });
  const Json request{{"method", "POST"},
                     {"url", server.url() + "/apps?key=hunter2"},
                     {"headers", {{"Token", "hunter2"}}},
                     {"body", "hunter2"}};
  Scratch folder;
  const Finished planned = run_davit(
      {"plan", "--config", folder.write("config.yaml", config_with("planned: {}").dump()), "--offline", "-o",
       "json", "-f", folder.write("map.json", map_that_sends("map", request).dump())});
  EXPECT_EQ(planned.status, 3) << planned;
  const Json plan = Json::parse(planned.out);
  EXPECT_EQ(plan["effects"].item(0)["text"], concat("POST ", server.url(), "/apps"));
  EXPECT_THAT(Json::parse(changes_of(plan, "update ConfigMap map")["data"]["outcome"].as_string()),
              includes(yaml("{status: 200, body: '{}', error: null}")));
  EXPECT_THAT(planned.out + planned.err, Not(HasSubstr("hunter2")));
  EXPECT_THAT(server.requests(), IsEmpty());
}

}  // namespace
}  // namespace davit::test
