#pragma once

#include "admission/steward.hpp"
#include "config/config.hpp"
#include "net/server.hpp"
#include "os/scope.hpp"
#include "runtime/ownership.hpp"

#include <memory>

namespace davit::bridge {
struct Services;
}

namespace davit::cli {

admission::Steward::Options steward_options(const config::Config& config);

/// Serves and registers the plugins' webhooks. With none, it opens no port.
class WebhookServer {
 public:
  WebhookServer(const config::Config& config, const admission::Registration& registration,
                const bridge::Services& services);

  [[nodiscard]] bool ready() const { return !server_ || steward_.ready(); }

  /// Goes on serving, but has clients move on to other replicas.
  void begin_shutdown();
  /// Waits out the delay that endpoints need, and then up to `patience` for the requests in progress.
  void drain(os::Duration patience);

 private:
  const os::Duration shutdown_delay_;
  os::Scope lingering_;
  std::unique_ptr<net::Server> server_;
  const runtime::Ownership ownership_;
  admission::Steward steward_;
};

}  // namespace davit::cli
