#include "cli/webhooks.hpp"

#include "admission/router.hpp"
#include "bridge/services.hpp"
#include "telemetry/log.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::cli {
namespace {

std::unique_ptr<net::Server> listen(const config::Listen& address, const admission::Router& router) {
  auto server = std::make_unique<net::Server>(
      net::ServerOptions{.host = address.host,
                         .port = address.port,
                         .tls = true,
                         // Without HTTP/2, the API server opens a connection for each call in flight.
                         .max_connections = 768,
                         .header_timeout = std::chrono::seconds(32)},
      net::Server::Router([&router](const net::ServerRequest& head) { return router.find(head.path); }));
  log::info("serving webhooks", {{"port", concat(server->port())}});
  return server;
}

}  // namespace

admission::Steward::Options steward_options(const config::Config& config) {
  return {.cert_dir = config.admission.cert_dir, .registers = config.admission.register_webhooks};
}

WebhookServer::WebhookServer(const config::Config& config, const admission::Registration& registration,
                             const bridge::Services& services)
    // Whatever the config says, time must be left for the rest of the shutdown.
    : shutdown_delay_(std::min(config.admission.shutdown_delay, config.shutdown_timeout / 2)),
      server_(registration.empty() ? nullptr : listen(config.admission.listen, services.webhooks)),
      ownership_(services.client, config.name, config.cluster.owned_by_roles),
      steward_(services.client, services.caches, ownership_, services.metrics, registration,
               steward_options(config), [this](std::string_view certificates, std::string_view key) {
                 server_->set_certificate(certificates, key);
               }) {}

void WebhookServer::begin_shutdown() {
  lingering_ = os::Scope().within(shutdown_delay_);
  if (server_) server_->stop_keeping_alive();
}

void WebhookServer::drain(os::Duration patience) {
  if (!server_) return;
  lingering_.sleep(os::Duration::max());
  server_->drain(os::Scope().within(patience));
}

}  // namespace davit::cli
