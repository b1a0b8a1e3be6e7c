// Makes keys and certificate requests, and reads certificates. No error from here quotes its input.
#pragma once

#include <davit/time.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

struct Subject {
  std::string common_name;
  std::vector<std::string> organizations;

  bool operator==(const Subject&) const = default;
};

/// A new private key and a PKCS #10 request for it, both in PEM.
struct CertificateRequest {
  std::string key;
  std::string request;
};

/// Generates a P-256 key.
CertificateRequest make_certificate_request(const Subject& subject);

struct CertificateInfo {
  Subject subject;
  davit::Time not_before;
  davit::Time not_after;
  /// The SHA-256 of the certificate's DER encoding, in hex.
  std::string fingerprint;
};

// The following functions skip PEM blocks of other types, so one text may hold both certificates and a key.
// They throw `Code::Invalid` if there is no valid block of the type that they need.

/// Reads the first certificate.
CertificateInfo read_certificate(std::string_view pem);
/// Returns whether the first certificate is for the private key.
bool is_for_key(std::string_view certificate, std::string_view key);
/// Returns all the certificates, and nothing else.
std::string certificates_in(std::string_view pem);
/// Returns the private key, and nothing else.
std::string key_in(std::string_view pem);

}  // namespace nodeagent
