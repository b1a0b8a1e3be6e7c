#pragma once

#include "registration/options.hpp"
#include "webhook/configuration.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace davit::api {
class Client;
}
namespace davit::cache {
class InformerFactory;
}
namespace davit::client {
class OwnerRefSetter;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::certs {

/// Keeps the webhook serving certificate valid, and keeps the webhook configurations and their `caBundle` up
/// to date. It works on its own thread until it is destroyed. Every replica runs one.
class CertRotator {
 public:
  /// Is called with each new certificate and key, in PEM. It throws if they cannot be used.
  using Serve = std::function<void(std::string_view certificates, std::string_view key)>;

  /// If `webhook_set` is empty, the rotator only deletes the configurations that an earlier run left.
  CertRotator(api::Client& client, cache::InformerFactory& caches, const client::OwnerRefSetter& owner_setter,
              telemetry::Metrics& metrics, webhook::WebhookSet webhook_set, registration::Options options,
              Serve serve);
  ~CertRotator();

  /// Returns whether an unexpired certificate is being served.
  [[nodiscard]] bool ready() const;
  /// Call this when a plugin's Lease has been acquired, to register the conversions that were waiting for it.
  void resume();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The RBAC rules that a `CertRotator` needs, as lists of PolicyRules.
struct RotatorRbacRules {
  Json in_own_namespace;
  Json in_cluster;
};
RotatorRbacRules rotator_rbac_rules(const webhook::WebhookSet& webhook_set,
                                    const registration::Options& options);

}  // namespace davit::certs
