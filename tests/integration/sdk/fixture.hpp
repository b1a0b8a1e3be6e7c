// What the tests of the WebApp example share.
#pragma once

#include "support/scripted_server.hpp"

#include <davit/testing.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace davit::test {

/// The outside API in which the WebApp example lists its applications.
class Catalog {
 public:
  /// Returns the entry in a config for the WebApp plugin with this catalog.
  [[nodiscard]] Json plugin() const;
  /// Returns the ID of each entry.
  [[nodiscard]] std::vector<std::string> entries() const;

  std::atomic<bool> is_down = false;
  /// If this is false, a repeated POST adds a second entry.
  std::atomic<bool> knows_repeats = true;

 private:
  void serve(Exchange& exchange);

  mutable std::mutex mutex_;
  /// The ID of each entry, by its idempotency key.
  std::multimap<std::string, std::string> entries_;
  ScriptedServer server_{[this](Exchange& exchange) { serve(exchange); }};
};

/// Returns the entry in a config for the test plugin that operates Bundles.
Json keeper(std::string_view settings = "{}");

/// Returns the control plane of these tests. Its CRDs are installed before any child is written, since the
/// API server may refuse the children of a new kind for 30 s.
ControlPlane& cluster_with_crds();

/// Returns a WebApp named "shop" as YAML, with the fields of `spec` merged over a valid one.
std::string shop(std::string_view spec = "{}");
inline constexpr std::string_view shop_secret =
    "{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {PASSWORD: hunter2}}";

/// Returns the status that the Deployment controller would write at the end of a rollout.
Json rolled_out(const Json& deployment);

}  // namespace davit::test
