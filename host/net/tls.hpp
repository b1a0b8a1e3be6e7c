#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace davit::net {

/// The CAs that a client trusts and its own certificate, in PEM.
struct TlsOptions {
  /// Each certificate here is trusted, whether or not it is self-signed. If there is none, the system's roots
  /// are trusted.
  std::string ca_certs;
  /// Turns off the verification of the server's certificate.
  bool insecure = false;
  /// The client certificate followed by its chain, or empty to send none.
  std::string certificates;
  std::string key;

  bool operator==(const TlsOptions&) const = default;
};

// The functions below throw `Code::Invalid`, and never quote their input.

/// Checks that there is at least one certificate, and that none is malformed.
void check_certificates(std::string_view pem);
/// Checks that the certificates and the key parse, and that the key belongs to the first certificate.
void check_key_pair(std::string_view certificates, std::string_view key);

struct FreeTls {
  void operator()(ssl_st* session) const noexcept;
  void operator()(ssl_ctx_st* context) const noexcept;
};
using TlsSession = std::unique_ptr<ssl_st, FreeTls>;

/// What a client offers in ALPN. For HTTP/1.1 alone, it leaves ALPN out.
enum class Protocols : std::uint8_t { Http1, Http2AndHttp1 };

/// The settings that the TLS connections of one client share. This class is thread-safe.
class TlsContext {
 public:
  /// Throws `Code::Invalid` if a certificate or the key cannot be used.
  explicit TlsContext(const TlsOptions& options);

  /// Returns a session that accepts only a certificate for `name`, which is a DNS name or an IP address.
  [[nodiscard]] TlsSession session(const std::string& name, bool with_client_certificate,
                                   Protocols offered = Protocols::Http1) const;

 private:
  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
};

/// The settings that the TLS connections of one server share. This class is thread-safe.
class TlsServerContext {
 public:
  /// Takes PEM, with the serving certificate first. Throws `Code::Invalid` unless the certificates and the
  /// key parse and match.
  TlsServerContext(std::string_view certificates, std::string_view key);

  [[nodiscard]] TlsSession session() const;

 private:
  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
};

/// Returns why the last OpenSSL call on this thread failed, and clears the thread's error queue.
std::string take_tls_error();

}  // namespace davit::net
