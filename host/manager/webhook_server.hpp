#pragma once

#include "certs/cert_rotator.hpp"
#include "client/owner_ref_setter.hpp"
#include "config/config.hpp"
#include "net/server.hpp"
#include "os/cancel_scope.hpp"

#include <atomic>
#include <memory>

namespace davit::bridge {
struct Services;
}

namespace davit::manager {

class PluginLeases;

registration::Options rotator_options(const config::Config& config);

/// Serves and registers the plugins' webhooks. It opens no port until there is a webhook.
class WebhookServer {
 public:
  WebhookServer(const config::Config& config, api::Client& client, const bridge::Services& services,
                const PluginLeases& leases);

  /// Opens the port if `webhooks` needs it, and throws if that fails.
  void prepare_for(const webhook::WebhookSet& webhooks);
  /// Registers these webhooks with the API server, in place of the earlier ones.
  void publish(const webhook::WebhookSet& webhooks);
  /// See `CertRotator::resume`.
  void resume();

  /// Any thread may call this.
  [[nodiscard]] bool ready() const { return !needs_certificate_ || now() < certificate_expiry_.load(); }

  /// Keeps serving, but closes connections after each response so that clients move to other replicas.
  void begin_shutdown();
  /// Waits for the rest of `admission.shutdownDelay`, and then up to `timeout` for the requests in progress.
  void drain(os::Duration timeout);

 private:
  const config::Config& config_;
  api::Client& client_;
  const bridge::Services& services_;
  const PluginLeases& leases_;
  const client::OwnerRefSetter owner_setter_;
  os::CancelScope shutdown_delay_;
  /// This is true until it is known that there are no webhooks.
  std::atomic<bool> needs_certificate_ = true;
  std::atomic<Time> certificate_expiry_{Time()};
  webhook::WebhookSet published_;
  std::unique_ptr<net::Server> server_;
  std::unique_ptr<certs::CertRotator> rotator_;
};

}  // namespace davit::manager
