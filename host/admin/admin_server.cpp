#include "admin/admin_server.hpp"

#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::admin {
namespace {

bool is_loopback(const std::string& address) {
  return address == "::1" || address.starts_with("127.");
}

net::ServerResponse json_response(const Json& body) {
  return {.body = body.dump() + "\n", .content_type = "application/json"};
}

}  // namespace

AdminServer::AdminServer(const config::Listen& listen, bool details_for_anyone, telemetry::Metrics& metrics,
                         Sources sources)
    : details_for_anyone_(details_for_anyone),
      metrics_(metrics),
      sources_(std::move(sources)),
      liveness_("healthz", {{"ping", [] { return true; }}}),
      readiness_("readyz", sources_.readiness),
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
  const bool details = details_for_anyone_ || is_loopback(request.peer);
  if (request.path == "/status") return json_response(sources_.status(details));
  if (request.path == "/why") {
    if (details) return explain(request);
    return {.status = 403, .body = "this is served only to loopback, unless admin.detailsFor is anyone\n"};
  }
  for (const telemetry::Probe* probe : {&liveness_, &readiness_}) {
    if (!probe->serves(request.path)) continue;
    auto [status, body] = probe->answer(request.path, request.query);
    return {.status = status, .body = std::move(body)};
  }
  return {.status = 404, .body = "try /healthz, /readyz, /metrics, /status or /why\n"};
}

net::ServerResponse AdminServer::explain(const net::ServerRequest& request) const {
  const std::string* const kind = request.parameter("kind");
  const std::string* const ns = request.parameter("namespace");
  const std::string* const name = request.parameter("name");
  if (!kind || !name)
    return {.status = 400, .body = "expected /why?kind=KIND&namespace=NAMESPACE&name=NAME\n"};
  try {
    return json_response(sources_.why({*kind, ns ? *ns : "default", *name}));
  } catch (const Error& error) {
    return {.status = error.code() == Code::NoSuchKind ? 404 : 503, .body = concat(error.what(), "\n")};
  }
}

}  // namespace davit::admin
