// Issues and inspects certificates. Failures throw `Code::Invalid`, and never quote a key.
#pragma once

#include <davit/time.hpp>

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace davit::net {

/// A certificate and its private key, in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;

  [[nodiscard]] bool empty() const noexcept { return certificate.empty(); }
  bool operator==(const KeyPair&) const = default;
};

/// Limits a file of certificates or of a key.
inline constexpr std::size_t max_pem_file_bytes = std::size_t{1} << 20U;

/// Reads tls.crt and tls.key in the directory, and does not parse them. Throws `Error` if it cannot.
KeyPair read_key_pair(const std::string& directory);

/// Certificates store these times in whole seconds.
struct Validity {
  Time from;
  Time until;
};

struct CertificateInfo {
  /// This certificate alone, encoded again so that equal certificates have equal PEM.
  std::string pem;
  Validity validity;
  /// The DNS names and IP addresses in the certificate's SANs.
  std::set<std::string> names;
  bool is_ca = false;

  /// Returns whether `names` contains `name`. IP addresses are compared by value, and wildcards are not
  /// expanded.
  [[nodiscard]] bool lists(std::string_view name) const;
};

/// Returns each certificate in `pem`. Throws if there is none, or if one is malformed.
std::vector<CertificateInfo> inspect_certificates(std::string_view pem);

/// Returns whether the first certificate in `certificate` was signed by the first certificate in `ca`.
bool is_signed_by(std::string_view certificate, std::string_view ca);

// New keys are ECDSA P-256.

/// Issues a self-signed CA that cannot sign other CAs.
KeyPair issue_ca(std::string_view organisation, const Validity& validity);
/// Issues a serving certificate for the given DNS names and IP addresses.
KeyPair issue_serving_cert(const KeyPair& ca, const std::set<std::string>& names, const Validity& validity);

}  // namespace davit::net
