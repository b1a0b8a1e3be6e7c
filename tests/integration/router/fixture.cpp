#include "fixture.hpp"

#include "os/file.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>

#include <fstream>

namespace davit::test {
namespace {

HostOptions with_router(HostOptions options, std::string_view settings, std::uint16_t port) {
  const Json defaults{{"auth", "none"}, {"listen", concat("127.0.0.1:", port)}};
  options.config.edit("plugins").edit("router").set("config", apply_merge_patch(defaults, yaml(settings)));
  return options;
}

void answer_as(const std::string& name, Exchange& exchange) {
  const std::string& path = exchange.request().path;
  if (path == "/socket") {
    exchange.send_raw(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    for (std::string byte; !(byte = exchange.read_raw(1)).empty();) exchange.send_raw(byte);
  } else if (path == "/close") {
    exchange.reply(200, name, {{"Connection", "close"}});
  } else if (path == "/cut") {
    exchange.cut();
  } else if (path == "/silent") {
    exchange.hang();
  } else {
    exchange.reply(200, name);
  }
}

}  // namespace

RunningRouter::RunningRouter(std::string_view settings, HostOptions options)
    : host(ControlPlane::shared(), with_router(std::move(options), settings, port)) {
  must(eventually([&] { return host.fetch("/readyz").status; }, 200));
}

RouterReply RunningRouter::ask(const Headers& headers, std::string_view line, std::string_view body) const {
  RouterClient client(port);
  client.send(headers, line, body);
  return client.receive();
}

std::unique_ptr<RouterClient> RunningRouter::begin(const Headers& headers, std::string_view line) const {
  auto client = std::make_unique<RouterClient>(port);
  client->send(headers, line);
  return client;
}

testing::AssertionResult RunningRouter::has_in_flight(int count) const {
  return eventually([&] { return host.metric("sandbox_router_inflight_requests"); }, count);
}

void RunningRouter::reload() {
  const auto reloads = [&] { return host.metric("davit_config_reloads_total", {{"result", "success"}}); };
  const double before = reloads().value_or(0);
  Json config = yaml(os::read_file(host.config_file()));
  Json& settings = config.edit("plugins").edit("router").edit("config");
  settings.set("maxHeld", settings["maxHeld"].as_int(10'000) + 1);
  std::ofstream(host.config_file()) << config.dump();
  host.process().signal(SIGHUP);
  must(eventually(reloads, testing::Optional(testing::Gt(before))));
}

PodServer::PodServer(const std::string& name, std::uint16_t port, std::uint32_t loopback_host)
    : host(loopback_host), server(std::bind_front(answer_as, name), {.port = port, .host = host}) {}

Headers RouterTest::to(std::string_view name, const Headers& more) const {
  Headers headers{
      {"X-Sandbox-ID", std::string(name)}, {"X-Sandbox-Namespace", ns}, {"X-Sandbox-Port", concat(pod_port)}};
  headers.insert(headers.end(), more.begin(), more.end());
  return headers;
}

Headers RouterTest::upgrade_to(std::string_view name) const {
  return to(name, {{"Connection", "Upgrade"}, {"Upgrade", "websocket"}, {"Origin", "https://app.test"}});
}

PodServer& RouterTest::serve(const std::string& name, std::string_view spec, std::string_view metadata) {
  create(name, spec, metadata);
  PodServer& server = serve_next_pod(name, name);
  must(reports(name, "Ready=True/DependenciesReady"));
  return server;
}

PodServer& RouterTest::serve_next_pod(std::string_view name, const std::string& answer) {
  PodServer& server = servers.emplace_back(answer, pod_port);
  run_pod(name, address_of(server.host));
  return server;
}

void RouterTest::grant(std::string_view account, std::string_view rule) const {
  const std::string head = "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: granted}, ";
  const Json role = cluster.apply(
      yaml(concat(head, "kind: Role, rules: [{apiGroups: [agents.x-k8s.io], ", rule, "}]}")), ns);
  cluster.apply(yaml(concat(head, "kind: RoleBinding, roleRef: {kind: Role, name: granted}, ",
                            "subjects: [{kind: ServiceAccount, name: ", account, "}]}")),
                ns);
  cluster.wait_for_role(role, concat("system:serviceaccount:", ns, ":", account));
}

void RouterTest::annotate_sandbox(std::string_view name, const Json& annotations) const {
  cluster.patch(path("sandboxes", name), {{"metadata", {{"annotations", annotations}}}});
}

void RouterTest::put_to_sleep(std::string_view name) const {
  const Json marks{{"davit/suspended-by", "idle"}, {"davit/suspended-at", format_micro_time(now())}};
  cluster.patch(path("sandboxes", name),
                {{"metadata", {{"annotations", marks}}}, {"spec", {{"operatingMode", "Suspended"}}}});
  must(eventually([&] { return is_deleting(pod(name)); }));
}

Time RouterTest::await_sleep(std::string_view name) const {
  must(becomes("sandboxes", name, yaml("metadata: {annotations: {davit/suspended-by: idle}}")));
  return parse_time(annotation(sandbox(name), "davit/suspended-at"));
}

std::int64_t RouterTest::mode_changes(std::string_view name) const {
  return sandbox(name)["metadata"]["generation"].as_int() - 1;
}

testing::Matcher<const RouterReply&> is_reply(int status, const std::string& body) {
  return testing::AllOf(testing::Field("status", &RouterReply::status, status),
                        testing::Field("body", &RouterReply::body, body));
}

testing::Matcher<const RouterReply&> is_bad_gateway(std::string_view name) {
  return is_reply(502, concat(R"({"detail":"Could not connect to the backend sandbox: )", name, R"("})"));
}

bool echoes(RouterClient& client) {
  return client.wire.write("x") && client.wire.read(1) == "x";
}

}  // namespace davit::test
