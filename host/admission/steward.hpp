#pragma once

#include "admission/registration.hpp"
#include "admission/timing.hpp"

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
namespace davit::runtime {
class Ownership;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::admission {

/// Keeps a certificate to serve, and the API server's knowledge of the webhooks, on a thread of its own
/// until it is destroyed. Every replica runs one.
class Steward {
 public:
  struct Options {
    /// Holds tls.crt and tls.key. Empty: certificates are self-issued, and shared through a Secret.
    std::string cert_dir;
    /// Maintain the webhook configurations, and `spec.conversion` of the converted CRDs.
    bool registers = true;

    Lifetimes lifetimes;
    StewardTiming timing;
    /// What certificates are dated by.
    std::function<Time()> clock = now;
  };
  /// Given each new pair in PEM. It throws if the pair cannot be used.
  using Serve = std::function<void(std::string_view certificates, std::string_view key)>;

  /// With an empty registration it only removes the configurations that an earlier run left.
  Steward(api::Client& client, cache::Registry& caches, const runtime::Ownership& ownership,
          telemetry::Metrics& metrics, Registration registration, Options options, Serve serve);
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
StewardRights steward_rights(const Registration& registration, const Steward::Options& options);

}  // namespace davit::admission
