#pragma once

#include "net/x509.hpp"
#include "os/cancel_scope.hpp"
#include "registration/ca_bundle.hpp"
#include "registration/rotator_deps.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace davit::telemetry {
class Metrics;
}

namespace davit::certs {

/// Provides the certificate that a replica serves. It is not thread-safe.
class CertificateSource {
 public:
  /// Starts serving a certificate, or throws.
  using InstallCert = std::function<void(const net::KeyPair&)>;

  virtual ~CertificateSource() = default;

  /// Installs the certificate if it has changed, and returns how soon to be called again. It may throw after
  /// doing part of its work.
  virtual os::Duration refresh(const registration::PublishedBundles& published,
                               const os::CancelScope& scope) = 0;

  /// Returns the CAs for the `caBundle`. An empty bundle means that the existing value should be kept. No
  /// value means that the CAs are not known now, so nothing may be written.
  [[nodiscard]] virtual std::optional<registration::CABundle> ca_certs() const = 0;
};

std::unique_ptr<CertificateSource> make_file_source(const registration::RotatorDeps& deps,
                                                    telemetry::Metrics& metrics,
                                                    CertificateSource::InstallCert install);
std::unique_ptr<CertificateSource> make_secret_source(const registration::RotatorDeps& deps,
                                                      CertificateSource::InstallCert install);

}  // namespace davit::certs
