#pragma once

#include "certs/steward.hpp"
#include "client/ownership.hpp"
#include "config/config.hpp"
#include "net/server.hpp"
#include "os/cancel_scope.hpp"

#include <atomic>
#include <memory>

namespace davit::bridge {
struct Services;
}

namespace davit::manager {

registration::Options steward_options(const config::Config& config);

/// Serves and registers the plugins' webhooks. Until there are some, it opens no port.
class WebhookServer {
 public:
  WebhookServer(const config::Config& config, const bridge::Services& services);

  /// Opens the port if the registration needs it, and throws if that fails.
  void prepare_for(const webhook::Registration& registration);
  /// Tells the API server of these webhooks from now on.
  void publish(const webhook::Registration& registration);

  /// Safe from any thread.
  [[nodiscard]] bool ready() const { return !has_webhooks_ || now() < certificate_expiry_.load(); }

  /// Goes on serving, but has clients move on to other replicas.
  void begin_shutdown();
  /// Waits out the delay that endpoints need, and then up to `patience` for the requests in progress.
  void drain(os::Duration patience);

 private:
  const config::Config& config_;
  const bridge::Services& services_;
  const client::Ownership ownership_;
  os::CancelScope lingering_;
  std::atomic<bool> has_webhooks_ = false;
  std::atomic<Time> certificate_expiry_{Time()};
  webhook::Registration published_;
  std::unique_ptr<net::Server> server_;
  std::unique_ptr<certs::Steward> steward_;
};

}  // namespace davit::manager
