#pragma once

#include "api/client.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/control_plane.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace davit::test {

/// Passes plain HTTP on to a real API server, as its administrator, and makes faults on demand.
class Relay {
 public:
  using Match = std::function<bool(const Received&)>;

  explicit Relay(ControlPlane& cluster);

  [[nodiscard]] std::string url() const { return server_.url(); }
  [[nodiscard]] std::vector<Received> requests() const { return server_.requests(); }

  /// From now on, requests that match go to `script` and are not passed on.
  void intercept(Match match, Script script);
  /// The same, with no answer at all.
  void swallow(Match match) {
    intercept(std::move(match), [](Exchange& exchange) { exchange.hang(); });
  }
  /// While held, watches stay open and their events wait.
  void hold_watches(bool held) { held_ = held; }

 private:
  void pass_on(Exchange& exchange);
  void stream(Exchange& exchange, const api::Request& request);

  api::Client client_;
  std::mutex mutex_;
  Match intercepted_;
  Script script_;
  std::atomic<bool> held_ = false;
  ScriptedServer server_;
};

}  // namespace davit::test
