#include "manager/webhook_server.hpp"

#include "bridge/services.hpp"
#include "manager/plugin_leases.hpp"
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

registration::Options rotator_options(const config::Config& config) {
  return {.cert_dir = config.admission.cert_dir, .registers = config.admission.register_webhooks};
}

WebhookServer::WebhookServer(const config::Config& config, api::Client& client,
                             const bridge::Services& services, const PluginLeases& leases)
    : config_(config),
      client_(client),
      services_(services),
      leases_(leases),
      owner_setter_(client, config.name, config.cluster.owned_by_roles) {}

void WebhookServer::prepare_for(const webhook::WebhookSet& webhooks) {
  if (!server_ && !webhooks.empty()) server_ = listen(config_.admission.listen, services_.webhooks);
}

void WebhookServer::publish(const webhook::WebhookSet& webhooks) {
  if (rotator_ && webhooks == published_) return;
  prepare_for(webhooks);
  const auto serve = [this, server = server_.get()](std::string_view certificates, std::string_view key) {
    server->set_certificate(certificates, key);
    certificate_expiry_ = net::inspect_certificates(certificates).front().validity.until;
  };
  registration::Options options = rotator_options(config_);
  options.holds_lease = std::bind_front(&PluginLeases::holds, &leases_);
  // The new rotator is created before the old one is destroyed, so that their shared watches stay open.
  rotator_ = std::make_unique<certs::CertRotator>(client_, services_.caches, owner_setter_, services_.metrics,
                                                  webhooks, std::move(options), serve);
  published_ = webhooks;
  needs_certificate_ = !webhooks.empty();
}

void WebhookServer::resume() {
  if (rotator_) rotator_->resume();
}

void WebhookServer::begin_shutdown() {
  // The delay is capped, so that time is left for the rest of the shutdown.
  shutdown_delay_ =
      os::CancelScope().within(std::min(config_.admission.shutdown_delay, config_.shutdown_timeout / 2));
  if (server_) server_->stop_keeping_alive();
}

void WebhookServer::drain(os::Duration timeout) {
  if (!server_) return;
  shutdown_delay_.sleep(os::Duration::max());
  server_->drain(os::CancelScope().within(timeout));
}

}  // namespace davit::manager
