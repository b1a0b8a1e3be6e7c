#pragma once

#include "support/scripted_server.hpp"

#include <cstdint>
#include <string>

namespace davit::test {

enum class KeyForm : std::uint8_t { Pkcs8, Sec1, Pkcs1, Encrypted };

struct CertificateOptions {
  /// The SANs in OpenSSL's syntax, such as "IP:127.0.0.1,DNS:api.test".
  std::string names;
  bool ca = false;
  bool expired = false;
  KeyForm key_form = KeyForm::Pkcs8;
};

/// A certificate and its key in PEM. Tests generate these, so that none is kept in the repository and expires
/// there.
struct Certificate {
  std::string pem;
  std::string key;

  /// Returns a self-signed CA.
  static Certificate root(const std::string& common_name);
  /// Returns a certificate that is signed by this one.
  [[nodiscard]] Certificate issue(const std::string& common_name,
                                  const CertificateOptions& options = {}) const;
  /// Returns a serving certificate for `names` that is signed by this one.
  [[nodiscard]] ServerIdentity server(const std::string& names = "IP:127.0.0.1") const;
};

}  // namespace davit::test
