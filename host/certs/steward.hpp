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
class Registry;
}
namespace davit::client {
class Ownership;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::certs {

/// Keeps a certificate to serve, and the API server's knowledge of the webhooks, on a thread of its own
/// until it is destroyed. Every replica runs one.
class Steward {
 public:
  /// Given each new pair in PEM. It throws if the pair cannot be used.
  using Serve = std::function<void(std::string_view certificates, std::string_view key)>;

  /// With an empty registration it only removes the configurations that an earlier run left.
  Steward(api::Client& client, cache::Registry& caches, const client::Ownership& ownership,
          telemetry::Metrics& metrics, webhook::Registration registration, registration::Options options,
          Serve serve);
  ~Steward();

  /// Whether a certificate that has not expired is being served.
  [[nodiscard]] bool ready() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The RBAC rules that a steward needs, as lists of PolicyRules.
struct StewardRights {
  Json in_own_namespace;
  Json in_cluster;
};
StewardRights steward_rights(const webhook::Registration& registration, const registration::Options& options);

}  // namespace davit::certs
