#pragma once

#include "support/scripted_server.hpp"

#include <cstdint>
#include <string>

namespace davit::test {

enum class KeyForm : std::uint8_t { Pkcs8, Sec1, Pkcs1, Encrypted };

struct CertificateOptions {
  /// In OpenSSL's syntax, such as "IP:127.0.0.1,DNS:api.test".
  std::string names;
  bool authority = false;
  bool expired = false;
  KeyForm key_form = KeyForm::Pkcs8;
};

/// A certificate and its key in PEM, made on the spot so that none is kept in the repository or expires
/// there.
struct Certificate {
  std::string pem;
  std::string key;

  /// A self-signed authority.
  static Certificate root(const std::string& common_name);
  /// A certificate signed by this one.
  [[nodiscard]] Certificate issue(const std::string& common_name,
                                  const CertificateOptions& options = {}) const;
  /// What a server needs in order to be `names`, on this one's word.
  [[nodiscard]] ServerIdentity server(const std::string& names = "IP:127.0.0.1") const;
};

}  // namespace davit::test
