// Measures the router beside nginx, as a proxy to the same backend. docs/performance.md explains the figures.

#include "load.hpp"
#include "net/client.hpp"
#include "stage.hpp"
#include "support/certificates.hpp"
#include "support/paths.hpp"
#include "support/scripted_server.hpp"
#include "support/tcp_connection.hpp"

#include <davit/testing.hpp>

#include <list>
#include <regex>

namespace davit::test {
namespace {

constexpr std::size_t proxy_core = 0;
constexpr std::size_t other_core = 1;

// Runs `start` on one core, where the processes that it starts then stay.
auto on_core(std::size_t core, const auto& start) {
  const os::Cleanup pinned = pin_to_core(core);
  return start();
}

void await_port(std::uint16_t port) {
  must(eventually([&] { return TcpConnection::connect(port).write(""); }));
}

/// Debian's nginx as a single process, with no access log.
class Nginx {
 public:
  /// `location` says what is done with each request, and `upstream` is any block that it needs.
  Nginx(std::size_t core, std::string_view location, std::string_view upstream = {})
      : process_(on_core(core, [&] { return Process(command(location, upstream)); })) {
    await_port(port);
  }

  [[nodiscard]] const Process& process() const { return process_; }

  const std::uint16_t port = free_port();

 private:
  [[nodiscard]] Command command(std::string_view location, std::string_view upstream) const {
    std::string config =
        "daemon off; master_process off; pid pid; events { worker_connections 1000; }\nhttp {\n";
    for (const char* name : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
      config += concat(name, "_temp_path ", name, ";\n");
    config += concat("access_log off; keepalive_requests 100000000;\n", upstream,
                     "server { listen 127.0.0.1:", port, "; location / {", location, "} } }\n");
    return {{source_path("scripts/unpacked"), "nginx", "nginx", "-e", "stderr", "-p", directory_.path(), "-c",
             directory_.write("nginx.conf", config)}};
  }

  Scratch directory_;
  Process process_;
};

// The proxy sets the same headers as the router does.
constexpr std::string_view nginx_as_proxy = R"(
    proxy_pass http://backend; proxy_http_version 1.1; proxy_set_header Connection "";
    proxy_set_header Authorization ""; proxy_set_header X-Forwarded-For $remote_addr;
    proxy_set_header X-Forwarded-Host $http_host; proxy_set_header X-Forwarded-Proto $scheme;)";

class Router : public testing::Test {
 protected:
  // Makes a Ready Sandbox whose Pod has the loopback address.
  Router() {
    const Process controller(stage.davit(Build::own(), "plugins: {sandbox: {}}"));
    const Json sandbox{{"apiVersion", "agents.x-k8s.io/v1beta1"},
                       {"kind", "Sandbox"},
                       {"metadata", {{"name", "box"}}},
                       {"spec", {{"podTemplate", {{"spec", pod_spec()}}}}}};
    const std::string sandboxes = "/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes";
    const Json running = yaml(R"(status: {phase: Running, podIP: 127.0.0.1, podIPs: [{ip: 127.0.0.1}],
                                         conditions: [{type: Ready, status: "True"}]})");
    must(eventually([&] { return stage.cluster.create(sandboxes, sandbox).is_object(); }));
    must(eventually([&] {
      return stage.cluster.patch("/api/v1/namespaces/default/pods/box/status", running).is_object();
    }));
    must(eventually([&] { return stage.cluster.get(sandboxes + "/box")["status"]["podIPs"].size(); }, 1U));
  }

  /// Starts a host with only the router, which has these settings besides its address.
  void start(Json settings = Json::object()) {
    settings.set("auth", "none").set("listen", concat("127.0.0.1:", port));
    const Command command =
        stage.davit(Build::own(), concat("plugins: {router: {config: ", settings.dump(), "}}"));
    const os::Cleanup pinned = pin_to_core(proxy_core);
    host.emplace(command);
    await_port(port);
  }

  /// Returns how much the host grows for each connection that `open` adds.
  double kibibytes_for_each(const std::function<void()>& open) const {
    const auto size_after = [&](int count) {
      while (count-- > 0) open();
      return mebibytes(*host, "VmRSS") * 1024;
    };
    constexpr int count = 3000;
    const double before = size_after(100);
    return (size_after(count) - before) / count;
  }

  Stage stage;
  const std::uint16_t port = free_port();
  std::optional<Process> host;
};

struct Load {
  double requests = 0;
  double per_second = 0;
  double median_microseconds = 0;
};

Load run_wrk(std::uint16_t port, std::uint16_t backend, int connections) {
  const Finished finished = on_core(other_core, [&] {
    return run({{"/usr/bin/env", "wrk", "--threads=1", concat("--connections=", connections), "--latency",
                 "--duration=" + setting("SECONDS_EACH", "5"), "--header=X-Sandbox-ID: box",
                 concat("--header=X-Sandbox-Port: ", backend), concat("http://127.0.0.1:", port, "/")}});
  });
  std::smatch found;
  const std::regex figures(
      R"(50%\s+([\d.]+)(us|ms)[\s\S]*?(\d+) requests in[^\n]*\nRequests/sec:\s+([\d.]+))");
  // wrk prints another line before the last of these if any request has failed.
  if (!std::regex_search(finished.out, found, figures))
    throw Error(Code::Failed, finished.out + finished.err);
  return {std::stod(found[3]), std::stod(found[4]), std::stod(found[1]) * (found[2] == "ms" ? 1000 : 1)};
}

TEST_F(Router, BesideNginx) {
  start();
  const Nginx backend(other_core, R"(return 200 '{"status":"ok"}';)");
  const Nginx nginx(proxy_core, nginx_as_proxy,
                    concat("upstream backend { server 127.0.0.1:", backend.port,
                           "; keepalive 64; keepalive_requests 100000000; }\n"));
  const auto measure = [&](std::string_view who, const Process& proxy, std::uint16_t proxy_port) {
    const double direct = run_wrk(backend.port, backend.port, 1).median_microseconds;
    const double proxied = run_wrk(proxy_port, backend.port, 1).median_microseconds;
    const double cpu_before = cpu_seconds(proxy);
    const Load load = run_wrk(proxy_port, backend.port, 50);
    Figures figures{{"requests/s", load.per_second},
                    {"CPU us/request", (cpu_seconds(proxy) - cpu_before) * 1e6 / load.requests},
                    {"added us", proxied - direct}};
    print(who, figures);
    return figures;
  };
  std::vector<Figures> of_nginx;
  std::vector<Figures> of_davit;
  for (int round = std::stoi(setting("ROUNDS", "5")); round > 0; --round) {
    of_nginx.push_back(measure("nginx", nginx.process(), nginx.port));
    of_davit.push_back(measure("davit", *host, port));
  }
  Figures ratios;
  for (const auto& [name, value] : of_davit.front()) {
    print("medians of " + name, {{"davit", median_of(of_davit, name)}, {"nginx", median_of(of_nginx, name)}});
    ratios[name] = median_of(of_davit, name) / median_of(of_nginx, name);
  }
  print("davit / nginx", ratios);
  EXPECT_GE(ratios["requests/s"], 0.7);
  EXPECT_LE(ratios["added us"], 2);
}

TEST_F(Router, IdleWebSockets) {
  start();
  const std::string message(1000, 'x');
  const ScriptedServer backend([&](Exchange& exchange) {
    exchange.send_raw(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    exchange.send_raw(exchange.read_raw(message.size()));
    exchange.hang();
  });
  const std::string upgrade =
      concat("GET / HTTP/1.1\r\nHost: router\r\nX-Sandbox-ID: box\r\nX-Sandbox-Port: ", backend.port(),
             "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
  std::list<std::unique_ptr<TcpConnection>> clients;
  const double each = kibibytes_for_each([&] {
    // NOLINTNEXTLINE(modernize-make-unique): the connection cannot be moved.
    TcpConnection& client = *clients.emplace_back(new TcpConnection(TcpConnection::connect(port)));
    client.write(upgrade);
    must(satisfies(client.read_until("\r\n\r\n").value_or(""), testing::StartsWith("HTTP/1.1 101")));
    client.write(message);
    must(satisfies(client.read(message.size()), message));
  });
  print("davit", {{"KiB for each idle WebSocket", each}});
  EXPECT_LE(each, 32);
}

TEST_F(Router, IdleTlsConnections) {
  const Certificate authority = Certificate::root("ca");
  const ServerIdentity identity = authority.server();
  const Scratch directory;
  directory.write("tls.crt", identity.certificates);
  directory.write("tls.key", identity.key);
  start({{"certDir", directory.path()}});
  std::list<net::Client> clients;
  const double each = kibibytes_for_each([&] {
    net::Client& client = clients.emplace_back(net::parse_url(concat("https://127.0.0.1:", port)),
                                               net::ClientOptions{.tls = {.ca_certs = authority.pem}});
    must(satisfies(client.send({.target = "/healthz"}, {}).status, 200));
  });
  print("davit", {{"KiB for each idle TLS connection", each}});
}

}  // namespace
}  // namespace davit::test
