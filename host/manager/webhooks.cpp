#include "manager/webhooks.hpp"

#include "bridge/services.hpp"
#include "net/x509.hpp"
#include "telemetry/log.hpp"
#include "webhook/router.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::manager {
namespace {

std::unique_ptr<net::Server> listen(const config::Listen& address, const webhook::Router& router) {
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

registration::Options steward_options(const config::Config& config) {
  return {.cert_dir = config.admission.cert_dir, .registers = config.admission.register_webhooks};
}

WebhookServer::WebhookServer(const config::Config& config, const bridge::Services& services)
    : config_(config),
      services_(services),
      ownership_(services.client, config.name, config.cluster.owned_by_roles) {}

void WebhookServer::prepare_for(const webhook::Registration& registration) {
  if (!server_ && !registration.empty()) server_ = listen(config_.admission.listen, services_.webhooks);
}

void WebhookServer::publish(const webhook::Registration& registration) {
  if (steward_ && registration == published_) return;
  prepare_for(registration);
  const auto serve = [this, server = server_.get()](std::string_view certificates, std::string_view key) {
    server->set_certificate(certificates, key);
    certificate_expiry_ = net::inspect_certificates(certificates).front().validity.until;
  };
  // The two overlap for a moment, as replicas do, and so their watches stay open.
  steward_ =
      std::make_unique<certs::Steward>(services_.client, services_.caches, ownership_, services_.metrics,
                                       registration, steward_options(config_), serve);
  published_ = registration;
  has_webhooks_ = !registration.empty();
}

void WebhookServer::begin_shutdown() {
  // Whatever the config says, time must be left for the rest of the shutdown.
  lingering_ =
      os::CancelScope().within(std::min(config_.admission.shutdown_delay, config_.shutdown_timeout / 2));
  if (server_) server_->stop_keeping_alive();
}

void WebhookServer::drain(os::Duration patience) {
  if (!server_) return;
  lingering_.sleep(os::Duration::max());
  server_->drain(os::CancelScope().within(patience));
}

}  // namespace davit::manager
