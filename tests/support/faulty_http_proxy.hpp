#pragma once

#include "api/client.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/control_plane.hpp>

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace davit::test {

/// Forwards requests to a real API server, and injects faults on demand.
class FaultyHttpProxy {
 public:
  using Match = std::function<bool(const Received&)>;

  /// This proxy serves plain HTTP, and forwards requests as the administrator.
  explicit FaultyHttpProxy(ControlPlane& cluster);
  /// This proxy serves the API server's certificate, and forwards requests as that ServiceAccount, which it
  /// creates if needed.
  FaultyHttpProxy(ControlPlane& cluster, const std::string& ns, const std::string& service_account);

  [[nodiscard]] std::string url() const { return server_.url(); }
  [[nodiscard]] std::uint16_t port() const { return server_.port(); }
  [[nodiscard]] std::vector<Received> requests() const { return server_.requests(); }

  /// From now on, requests that match go to `script` and are not passed on.
  void intercept(Match match, Script script);
  /// Like `intercept`, but matching requests never get a response.
  void swallow(Match match) {
    intercept(std::move(match), [](Exchange& exchange) { exchange.hang(); });
  }
  /// While watches are held, they stay open and their events are delayed. `plural` limits that to one
  /// resource.
  void hold_watches(bool held, std::string plural = {});

 private:
  [[nodiscard]] bool is_held(const api::Request& watch);
  void pass_on(Exchange& exchange);
  void stream(Exchange& exchange, const api::Request& request);

  api::Client client_;
  std::mutex mutex_;
  Match intercepted_;
  Script script_;
  /// The suffix of the path of each watch that is held.
  std::optional<std::string> held_;
  ScriptedServer server_;
};

}  // namespace davit::test
