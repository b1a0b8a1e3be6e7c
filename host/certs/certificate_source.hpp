#pragma once

#include "net/x509.hpp"
#include "os/cancel_scope.hpp"
#include "registration/bundle.hpp"
#include "registration/surroundings.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace davit::telemetry {
class Metrics;
}

namespace davit::certs {

/// Where a replica gets the certificate that it serves. For one thread.
class CertificateSource {
 public:
  /// Puts a pair into service, or throws.
  using Offer = std::function<void(const net::KeyPair&)>;

  virtual ~CertificateSource() = default;

  /// Offers the pair if it has changed, and returns how soon to be called again. It may throw after
  /// doing part of its work.
  virtual os::Duration refresh(const registration::Published& published, const os::CancelScope& scope) = 0;

  /// What to publish. Empty: whatever is there is right. None: not known now, so nothing may be written.
  [[nodiscard]] virtual std::optional<registration::Bundle> authorities() const = 0;
};

std::unique_ptr<CertificateSource> make_file_source(const registration::Surroundings& surroundings,
                                                    telemetry::Metrics& metrics,
                                                    CertificateSource::Offer offer);
std::unique_ptr<CertificateSource> make_secret_source(const registration::Surroundings& surroundings,
                                                      CertificateSource::Offer offer);

}  // namespace davit::certs
