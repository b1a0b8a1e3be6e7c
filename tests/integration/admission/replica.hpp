#pragma once

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/informer_factory.hpp"
#include "certs/cert_rotator.hpp"
#include "client/owner_ref_setter.hpp"
#include "net/server.hpp"
#include "telemetry/metrics.hpp"

#include <davit/descriptor.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

namespace davit::certs {

/// A `CertRotator` with its own client, and the TLS server that serves its certificate. The server allows
/// every admission request.
class Replica {
 public:
  Replica(const api::Cluster& cluster, const webhook::WebhookSet& webhook_set,
          const registration::Options& options, std::uint16_t port = 0, bool owned_by_roles = false);

  [[nodiscard]] bool ready() const { return rotator_.ready(); }
  [[nodiscard]] std::uint16_t port() const { return server_.port(); }
  /// Returns whether a client that trusts only `ca_certs` accepts the replica's certificate for that name.
  [[nodiscard]] bool is_trusted_by(const std::string& ca_certs, const std::string& name) const;
  [[nodiscard]] std::string certificate();
  [[nodiscard]] std::string metrics() { return metrics_.render(); }
  [[nodiscard]] int writes() const { return writes_; }
  [[nodiscard]] int requests() const { return requests_; }
  [[nodiscard]] int refusals() const { return forbidden_; }

 private:
  std::atomic<int> requests_ = 0;
  std::atomic<int> writes_ = 0;
  std::atomic<int> forbidden_ = 0;
  std::mutex mutex_;
  std::string certificate_;
  api::Client client_;
  api::Discovery discovery_{client_};
  cache::InformerFactory caches_{client_, discovery_};
  client::OwnerRefSetter owner_setter_;
  telemetry::Metrics metrics_;
  net::Server server_;
  certs::CertRotator rotator_;
};

/// Gives each test its own host name, and webhooks that match no existing object.
class RotatorTest : public testing::Test {
 protected:
  RotatorTest();
  void TearDown() override;

  std::unique_ptr<Replica> start() { return std::make_unique<Replica>(cluster, webhook_set, options); }
  std::unique_ptr<Replica> start_ready();

  [[nodiscard]] std::string configuration(bool mutating) const;
  [[nodiscard]] std::string secret() const;
  [[nodiscard]] std::string crd() const;
  void create_crd(const Json& conversion = {});

  /// Returns the decoded `caBundle` of a configuration's first webhook, or of a CRD.
  std::string bundle_at(const std::string& path);
  std::string stored(std::string_view key);
  std::string phase();
  /// Waits until the replicas have made no write for a while.
  static testing::AssertionResult fall_quiet(const std::vector<const Replica*>& replicas);

  static webhook::Webhook hook(const std::string& name, bool mutating);

  test::ControlPlane& plane = test::ControlPlane::shared();
  const std::string host = plane.fresh_namespace();
  const std::string crd_name = "things." + host + ".test";
  const std::string name = "hooks." + host + ".svc";
  api::Cluster cluster;
  webhook::WebhookSet webhook_set;
  registration::Options options;
  /// This is added to the replicas' clock. With under an hour, their certificates are still valid by the real
  /// clock.
  std::atomic<std::chrono::minutes> skew{};
};

/// Captures standard error while it exists.
class CapturedLog {
 public:
  CapturedLog();
  ~CapturedLog();
  [[nodiscard]] std::string text() const;

 private:
  test::Scratch folder_;
  Descriptor original_;
};

inline constexpr std::chrono::milliseconds a_while(400);

}  // namespace davit::certs
