// Decides when the agent's client certificate is renewed, what is requested, and what is accepted.
#pragma once

#include "nodeagent/base/names.hpp"
#include "nodeagent/credentials/x509.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

inline constexpr davit::Kind csr_kind{"certificates.k8s.io/v1", "CertificateSigningRequest",
                                      "certificatesigningrequests", true};

/// Says when, by the node's clock, the agent installed the certificate with this fingerprint.
struct LastRenewal {
  std::string fingerprint;
  davit::Time time;
  /// Identifies the process that installed it.
  std::string process;

  [[nodiscard]] std::string text() const;
  /// Returns a value that matches no certificate if `text` is not valid.
  static LastRenewal parse(std::string_view text);
};

/// Returns a point from 80 to 88% of the certificate's life. The fingerprint chooses it, so it differs
/// between nodes and stays the same across restarts.
///
/// Each renewal ends in an exit, and a new certificate may be due at once if it is very short or the node's
/// clock is ahead. So a certificate that the agent installed is kept for at least half of the time that it
/// then had left, and for at least a minute.
davit::Time renewal_time(const CertificateInfo& certificate, const LastRenewal& last, davit::Time now);

/// Returns the subject for the content of the file machine-name. Throws if its first line is empty.
Subject agent_subject(std::string_view machine_name_file);

/// Returns the CertificateSigningRequest for a PKCS #10 request. Each request gives a different name.
Json make_csr(std::string_view request);

/// Returns the certificate of a CSR that is approved and issued, or nothing while it is pending. Throws if it
/// is denied or has failed.
std::optional<std::string> issued_certificate(const Json& csr);

/// Throws unless the certificate is for the key and the subject.
void check_issued(std::string_view certificate, std::string_view key, const Subject& subject);

}  // namespace nodeagent
