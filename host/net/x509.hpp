// Issuing and inspecting certificates. Failures are `Code::Invalid`, and never quote a key.
#pragma once

#include <davit/time.hpp>

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace davit::net {

/// In PEM.
struct KeyPair {
  std::string certificate;
  std::string key;

  [[nodiscard]] bool empty() const noexcept { return certificate.empty(); }
  bool operator==(const KeyPair&) const = default;
};

/// Kept in whole seconds.
struct Validity {
  Time from;
  Time until;
};

struct CertificateFacts {
  /// This certificate alone, spelt the same way whatever the text it was read from.
  std::string pem;
  Validity validity;
  /// The DNS names and IP addresses that it is for.
  std::set<std::string> names;
  bool authority = false;

  /// Whether `names` has it, in any spelling of an address. Wildcards are not expanded.
  [[nodiscard]] bool lists(std::string_view name) const;
};

/// Each certificate in the text. Throws if there is none, or one is malformed.
std::vector<CertificateFacts> inspect_certificates(std::string_view pem);

/// Whether the first certificate of one text was signed with the key of the first in the other.
bool is_signed_by(std::string_view certificate, std::string_view authority);

// New keys are ECDSA P-256.

/// A self-signed authority, which can sign leaves only.
KeyPair issue_authority(std::string_view organisation, const Validity& validity);
/// A server's certificate for DNS names and IP addresses.
KeyPair issue_leaf(const KeyPair& authority, const std::set<std::string>& names, const Validity& validity);

}  // namespace davit::net
