#include "cli/admin.hpp"

#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>

#include <utility>

namespace davit::cli {

AdminServer::AdminServer(const config::Listen& listen, telemetry::Metrics& metrics,
                         std::vector<telemetry::Probe::Check> readiness)
    : metrics_(metrics),
      liveness_("healthz", {{"ping", [] { return true; }}}),
      readiness_("readyz", std::move(readiness)),
      server_({.host = listen.host, .port = listen.port},
              [this](const net::ServerRequest& request) { return respond(request); }) {
  log::info("serving probes and metrics", {{"port", concat(server_.port())}});
}

net::ServerResponse AdminServer::respond(const net::ServerRequest& request) const {
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .body = "only GET is served\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (request.path == "/metrics") {
    return {.body = metrics_.render(), .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  for (const telemetry::Probe* probe : {&liveness_, &readiness_}) {
    if (!probe->serves(request.path)) continue;
    auto [status, body] = probe->answer(request.path, request.query);
    return {.status = status, .body = std::move(body)};
  }
  return {.status = 404, .body = "try /healthz, /readyz or /metrics\n"};
}

}  // namespace davit::cli
