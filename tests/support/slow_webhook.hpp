#pragma once

#include "support/scripted_server.hpp"

#include <davit/testing/control_plane.hpp>

#include <atomic>
#include <chrono>
#include <string>

namespace davit::test {

/// Someone else's validating webhook, which allows the Pod creates of one namespace after a delay. The
/// destructor allows the creates that it still holds.
class SlowWebhook {
 public:
  /// Returns once the API server calls the webhook. It gives up on each call after `timeout`.
  SlowWebhook(ControlPlane& cluster, std::string ns, std::chrono::milliseconds delay,
              std::chrono::seconds timeout = std::chrono::seconds(10));
  ~SlowWebhook();

  /// Returns how many creates it is delaying now.
  [[nodiscard]] int held() const { return held_; }

 private:
  void review(Exchange& exchange);

  ControlPlane& cluster_;
  const std::string ns_;
  std::atomic<std::chrono::milliseconds> delay_{};
  std::atomic<int> held_ = 0;
  ScriptedServer server_;
};

}  // namespace davit::test
