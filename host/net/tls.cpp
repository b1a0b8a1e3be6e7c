#include "net/tls.hpp"

#include "net/pem.hpp"
#include "net/url.hpp"

#include <davit/text.hpp>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <span>

namespace davit::net {
namespace {

void trust(SSL_CTX* context, const TlsOptions& options) {
  if (options.insecure) return;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (options.ca_certs.empty()) {
    require(SSL_CTX_set_default_verify_paths(context) == 1, "load the system's roots");
    return;
  }
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  // client-go accepts a chain that ends at any certificate of the CA bundle. Without this flag, OpenSSL
  // requires a self-signed one.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const auto& ca_cert : read_certificates(options.ca_certs)) {
    require(X509_STORE_add_cert(store, ca_cert.get()) == 1, "trust a certificate");
  }
}

void identify(SSL_CTX* context, std::string_view certificates, std::string_view key_text) {
  const auto chain = read_certificates(certificates);
  const Owned<EVP_PKEY> key = read_key(key_text, *chain.front());
  require(SSL_CTX_use_cert_and_key(context, chain.front().get(), key.get(), nullptr, 1) == 1,
          "use the certificate");
  for (std::size_t i = 1; i < chain.size(); ++i) {
    require(SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1, "use the certificate's chain");
  }
}

void configure(SSL_CTX* context) {
  require(context != nullptr, "set up TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  // SSL_MODE_RELEASE_BUFFERS makes an idle connection free its 34 KiB of buffers.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
}

// Selects HTTP/1.1 in ALPN. The API server offers HTTP/2 first.
int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_length,
                    const unsigned char* offered, unsigned offered_length, void* /*context*/) {
  constexpr std::string_view ours = "http/1.1";
  for (std::span rest(offered, offered_length); rest.size() > ours.size() && rest[0] < rest.size();
       rest = rest.subspan(rest[0] + 1U)) {
    if (!std::ranges::equal(rest.subspan(1, rest[0]), ours)) continue;
    *chosen = &rest[1];
    *chosen_length = rest[0];
    return SSL_TLSEXT_ERR_OK;
  }
  return SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace

void check_certificates(std::string_view pem) {
  read_certificates(pem);
}

void check_key_pair(std::string_view certificates, std::string_view key) {
  read_key(key, *read_certificates(certificates).front());
}

void FreeTls::operator()(ssl_st* session) const noexcept {
  SSL_free(session);
}

void FreeTls::operator()(ssl_ctx_st* context) const noexcept {
  SSL_CTX_free(context);
}

TlsContext::TlsContext(const TlsOptions& options) : context_(SSL_CTX_new(TLS_client_method())) {
  SSL_CTX* context = context_.get();
  configure(context);
  // With read-ahead, a TLS record takes one read instead of two.
  SSL_CTX_set_read_ahead(context, 1);
  trust(context, options);
  if (!options.certificates.empty() || !options.key.empty())
    identify(context, options.certificates, options.key);
}

TlsSession TlsContext::session(const std::string& name, bool with_client_certificate,
                               Protocols offered) const {
  TlsSession session(SSL_new(context_.get()));
  require(session != nullptr, "set up TLS");
  SSL_set_connect_state(session.get());
  if (!with_client_certificate) SSL_certs_clear(session.get());
  if (offered == Protocols::Http2AndHttp1) {
    // Each name follows its length.
    constexpr std::string_view names = "\2h2\10http/1.1";
    require(SSL_set_alpn_protos(session.get(), reinterpret_cast<const unsigned char*>(names.data()),
                                names.size()) == 0,
            "offer HTTP/2");
  }

  X509_VERIFY_PARAM* check = SSL_get0_param(session.get());
  if (parse_ip(name)) {
    require(X509_VERIFY_PARAM_set1_ip_asc(check, name.c_str()) == 1, "use the server's address");
    return session;
  }
  // Certificates list a fully qualified name without its trailing dot. OpenSSL would skip verification for an
  // empty name, and would match every subdomain for a name that starts with a dot.
  const std::string host = name.substr(0, name.find_last_not_of('.') + 1);
  if (host.empty() || host.starts_with('.'))
    throw_invalid(concat(quote(name), " is not a valid server name"));
  X509_VERIFY_PARAM_set_hostflags(check,
                                  X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  require(X509_VERIFY_PARAM_set1_host(check, host.data(), host.size()) == 1 &&
              SSL_set_tlsext_host_name(session.get(), host.c_str()) == 1,
          "use the server's name");
  return session;
}

TlsServerContext::TlsServerContext(std::string_view certificates, std::string_view key)
    : context_(SSL_CTX_new(TLS_server_method())) {
  configure(context_.get());
  // Clients keep their connections open, so session resumption would only use memory.
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context_.get(), 0);
  SSL_CTX_set_alpn_select_cb(context_.get(), choose_protocol, nullptr);
  identify(context_.get(), certificates, key);
}

TlsSession TlsServerContext::session() const {
  TlsSession session(SSL_new(context_.get()));
  require(session != nullptr, "set up TLS");
  return session;
}

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gave no reason";
}

}  // namespace davit::net
