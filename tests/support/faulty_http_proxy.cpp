#include "support/faulty_http_proxy.hpp"

#include "os/file.hpp"
#include "support/admin_client.hpp"

#include <davit/error.hpp>

#include <map>
#include <thread>
#include <utility>

namespace davit::test {
namespace {

constexpr std::chrono::milliseconds poll_interval(5);

api::Request to_request(const Received& received) {
  using enum api::Method;
  const std::map<std::string, api::Method> methods{
      {"GET", Get}, {"POST", Post}, {"PUT", Put}, {"PATCH", Patch}, {"DELETE", Delete}};
  return {.method = methods.at(received.method),
          .path = received.path,
          .query = {received.query.begin(), received.query.end()},
          .body = received.body,
          .content_type = received.header("content-type"),
          .accept = received.header("accept")};
}

api::Cluster as_service_account(ControlPlane& cluster, const std::string& ns, const std::string& name) {
  cluster.apply({{"apiVersion", "v1"}, {"kind", "ServiceAccount"}, {"metadata", {{"name", name}}}}, ns);
  const Json kubeconfig = cluster.kubeconfig_for(ns, name);
  return {.server = cluster.server(),
          .certificate_authority = {.file = cluster.folder() + "/ca.crt"},
          .token = std::string(kubeconfig["users"].item(0)["user"]["token"].as_string())};
}

}  // namespace

FaultyHttpProxy::FaultyHttpProxy(ControlPlane& cluster)
    : client_(admin_client(cluster)), server_([this](Exchange& exchange) { pass_on(exchange); }) {}

FaultyHttpProxy::FaultyHttpProxy(ControlPlane& cluster, const std::string& ns,
                                 const std::string& service_account)
    : client_(as_service_account(cluster, ns, service_account), {.max_writes_in_flight = 0}),
      server_([this](Exchange& exchange) { pass_on(exchange); },
              {.tls = ServerIdentity{os::read_file(cluster.folder() + "/server.crt"),
                                     os::read_file(cluster.folder() + "/server.key")}}) {}

void FaultyHttpProxy::hold_watches(bool held, std::string plural) {
  const std::scoped_lock lock(mutex_);
  held_ = held ? std::optional(std::move(plural)) : std::nullopt;
}

bool FaultyHttpProxy::is_held(const api::Request& watch) {
  const std::scoped_lock lock(mutex_);
  return held_ && watch.path.ends_with(*held_);
}

void FaultyHttpProxy::intercept(Match match, Script script) {
  const std::scoped_lock lock(mutex_);
  intercepted_ = std::move(match);
  script_ = std::move(script);
}

void FaultyHttpProxy::pass_on(Exchange& exchange) {
  std::unique_lock lock(mutex_);
  const Script script = intercepted_ && intercepted_(exchange.request()) ? script_ : nullptr;
  lock.unlock();
  try {
    if (script) {
      script(exchange);
    } else if (exchange.request().parameter("watch") == "true") {
      stream(exchange, to_request(exchange.request()));
    } else {
      exchange.reply(200, client_.send(to_request(exchange.request()), {}));
    }
  } catch (const Error& error) {
    if (error.code() == Code::Refused) {
      exchange.reply(error.http_code(), error.status().dump());
    } else {
      exchange.cut();
    }
  }
}

// One thread reads from the API server, while this one writes to the client and notices when it disconnects.
void FaultyHttpProxy::stream(Exchange& exchange, const api::Request& request) {
  std::stop_source stop;
  const auto upstream = client_.open(request, os::CancelScope(stop.get_token()));
  std::mutex mutex;
  std::string unsent;
  bool ended = false;
  const std::jthread reader([&] {
    std::string_view bytes;
    do {
      try {
        bytes = upstream->read();
      } catch (const Error&) {
        bytes = {};
      }
      const std::scoped_lock lock(mutex);
      unsent += bytes;
      ended = bytes.empty();
    } while (!bytes.empty());
  });

  exchange.start_chunked();
  while (!exchange.closed(poll_interval)) {
    if (is_held(request)) continue;
    const std::scoped_lock lock(mutex);
    if (!unsent.empty()) exchange.send_chunk(std::exchange(unsent, {}));
    if (ended) break;
  }
  stop.request_stop();
}

}  // namespace davit::test
