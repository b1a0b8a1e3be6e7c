// Self-issued certificates, their rotation, and their format in a Secret. Nothing here does I/O.
#pragma once

#include "net/x509.hpp"
#include "registration/ca_bundle.hpp"
#include "registration/timing.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace davit::certs {

/// The phase of a CA rotation.
enum class Phase : std::uint8_t {
  Steady,
  Publishing,  ///< Not every `caBundle` has been seen to hold the new CA.
  Settling,    ///< Every `caBundle` has the new CA, but some API server may not have seen that yet.
  Retiring,    ///< The new serving certificate is in use, but some replica may still serve the old one.
};

std::string_view phase_name(Phase phase);

/// The certificates that the replicas of a host share. Each key pair either parses and matches, or is empty.
struct CertSet {
  net::KeyPair serving;
  net::KeyPair issuer;
  /// The CA that replaces `issuer` once the API servers trust it.
  net::KeyPair next_ca;
  /// The CAs that every `caBundle` must hold.
  registration::CABundle ca_certs;
  Phase phase = Phase::Steady;
  /// The earliest time at which `Settling` or `Retiring` may end.
  Time phase_ends;

  /// Returns whether `issuer` replaces a CA that was lost, and may not be trusted yet.
  [[nodiscard]] bool is_recovering() const noexcept {
    return next_ca.empty() && (phase == Phase::Publishing || phase == Phase::Settling);
  }
  /// Returns whether the serving certificate is valid for `name` and has not expired.
  [[nodiscard]] bool can_serve(std::string_view name, Time at) const;

  bool operator==(const CertSet&) const = default;
};

/// What one replica knows when it decides on a rotation.
struct RotationInput {
  Time now;
  std::string host;
  std::string server_name;
  registration::PublishedBundles published;
  /// The CA of the certificate that this replica is serving.
  registration::CABundle current_ca;
};

/// Returns `cert_set` with whatever is missing repaired and whatever is due rotated. Replicas with different
/// inputs only ever add to each other's results.
CertSet advance(CertSet cert_set, const RotationInput& input, const registration::Lifetimes& lifetimes);

/// Returns whether a later release wrote the Secret. If so, only its serving certificate and its CA bundle
/// can be relied on.
bool has_later_format(const Json& secret);
/// Reads the certificates from a Secret. Anything missing or malformed is left empty, and a null Secret gives
/// an empty set.
CertSet read_cert_set(const Json& secret);
/// Writes the certificates to `secret`, and keeps its other keys and annotations.
void write_cert_set(const CertSet& cert_set, Json& secret);

}  // namespace davit::certs
