#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace davit::net {

/// Whom a client trusts and who it is, in PEM.
struct TlsOptions {
  /// Each certificate here is trusted, self-signed or not. With none, the system's roots are.
  std::string authorities;
  /// Accepts any server.
  bool insecure = false;
  /// The leaf first. Empty for no client certificate.
  std::string certificates;
  std::string key;

  bool operator==(const TlsOptions&) const = default;
};

// These throw `Code::Invalid`, and never quote the text.

/// Checks that there is at least one certificate, and that none is malformed.
void check_certificates(std::string_view pem);
/// Checks the certificates, the key, and that the key is that of the first certificate.
void check_key_pair(std::string_view certificates, std::string_view key);

struct FreeTls {
  void operator()(ssl_st* session) const noexcept;
  void operator()(ssl_ctx_st* context) const noexcept;
};
using TlsSession = std::unique_ptr<ssl_st, FreeTls>;

/// What the TLS connections of one client have in common. Safe from any thread.
class TlsContext {
 public:
  /// Throws `Code::Invalid` if a certificate or the key cannot be used.
  explicit TlsContext(const TlsOptions& options);

  /// A session that accepts only a certificate for `name`, which is a DNS name or an IP address.
  [[nodiscard]] TlsSession session(const std::string& name, bool with_client_certificate) const;

 private:
  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
};

/// What the TLS connections of one server have in common. Safe from any thread.
class TlsServerContext {
 public:
  /// In PEM, with the leaf first. Throws `Code::Invalid` unless they parse and match.
  TlsServerContext(std::string_view certificates, std::string_view key);

  [[nodiscard]] TlsSession session() const;

 private:
  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
};

/// Why the last call to OpenSSL on this thread failed. Empties the thread's queue of errors.
std::string take_tls_error();

}  // namespace davit::net
