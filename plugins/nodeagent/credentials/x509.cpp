#include "nodeagent/credentials/x509.hpp"

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/names.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <ctime>
#include <memory>

namespace nodeagent {
namespace {

struct OpenSslFree {
  void operator()(BIO* buffer) const { BIO_free(buffer); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_REQ* request) const { X509_REQ_free(request); }
  void operator()(unsigned char* bytes) const { OPENSSL_free(bytes); }
};
template <class Object>
using Owned = std::unique_ptr<Object, OpenSslFree>;

// The host makes TLS connections on this thread, and would take an error that is left in OpenSSL's queue for
// its own.
void require_openssl(bool holds, const char* cause) {
  ERR_clear_error();
  if (!holds) throw Error(Code::Invalid, cause);
}

// Without this callback, OpenSSL asks for the password of an encrypted key on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*context*/) {
  return -1;
}

Owned<BIO> reader_of(std::string_view pem) {
  return Owned<BIO>(BIO_new_mem_buf(pem.empty() ? "" : pem.data(), static_cast<int>(pem.size())));
}

template <class Write>
std::string written_by(const Write& write) {
  const Owned<BIO> buffer(BIO_new(BIO_s_mem()));
  require_openssl(buffer && write(buffer.get()) == 1, "cannot encode a key or a certificate");
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

Owned<X509> parse_certificate(std::string_view pem) {
  Owned<X509> certificate(PEM_read_bio_X509(reader_of(pem).get(), nullptr, no_password, nullptr));
  require_openssl(certificate != nullptr, "it holds no certificate in PEM");
  return certificate;
}

Owned<EVP_PKEY> parse_key(std::string_view pem) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_password, nullptr));
  require_openssl(key != nullptr, "it holds no unencrypted private key in PEM");
  return key;
}

std::string key_to_pem(const EVP_PKEY* key) {
  return written_by(
      [&](BIO* out) { return PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr); });
}

// The value is added as a UTF8String, which skips OpenSSL's limit of 64 characters. Kubernetes has no such
// limit, and the common name of a machine with a long name exceeds it.
void add_attribute(X509_NAME* name, int type, const std::string& value) {
  require_openssl(X509_NAME_add_entry_by_NID(name, type, V_ASN1_UTF8STRING,
                                             reinterpret_cast<const unsigned char*>(value.data()),
                                             static_cast<int>(value.size()), -1, 0) == 1,
                  "cannot encode the subject");
}

std::vector<std::string> attributes_of(const X509_NAME* name, int type) {
  std::vector<std::string> values;
  for (int index = -1; (index = X509_NAME_get_index_by_NID(name, type, index)) >= 0;) {
    unsigned char* text = nullptr;
    const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
    const Owned<unsigned char> owner(text);
    require_openssl(size >= 0, "the certificate's subject is not valid");
    values.emplace_back(text, text + size);
  }
  return values;
}

davit::Time to_time(const ASN1_TIME* time) {
  std::tm parts{};
  require_openssl(ASN1_TIME_to_tm(time, &parts) == 1, "the certificate's validity period is not valid");
  return davit::Time(std::chrono::seconds(::timegm(&parts)));
}

}  // namespace

CertificateRequest make_certificate_request(const Subject& subject) {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509_REQ> request(X509_REQ_new());
  require_openssl(key && request, "cannot generate a key");
  X509_NAME* name = X509_REQ_get_subject_name(request.get());
  for (const std::string& organization : subject.organizations)
    add_attribute(name, NID_organizationName, organization);
  add_attribute(name, NID_commonName, subject.common_name);
  require_openssl(X509_REQ_set_pubkey(request.get(), key.get()) == 1 &&
                      X509_REQ_sign(request.get(), key.get(), EVP_sha256()) > 0,
                  "cannot sign a certificate request");
  return {.key = key_to_pem(key.get()),
          .request = written_by([&](BIO* out) { return PEM_write_bio_X509_REQ(out, request.get()); })};
}

CertificateInfo read_certificate(std::string_view pem) {
  const Owned<X509> certificate = parse_certificate(pem);
  const X509_NAME* name = X509_get_subject_name(certificate.get());
  return {.subject = {davit::join(attributes_of(name, NID_commonName), ","),
                      attributes_of(name, NID_organizationName)},
          .not_before = to_time(X509_get0_notBefore(certificate.get())),
          .not_after = to_time(X509_get0_notAfter(certificate.get())),
          .fingerprint = sha256(written_by([&](BIO* out) { return i2d_X509_bio(out, certificate.get()); }))};
}

bool is_for_key(std::string_view certificate, std::string_view key) {
  const int result = X509_check_private_key(parse_certificate(certificate).get(), parse_key(key).get());
  ERR_clear_error();
  return result == 1;
}

std::string certificates_in(std::string_view pem) {
  const Owned<BIO> reader = reader_of(pem);
  std::string all;
  while (const Owned<X509> next{PEM_read_bio_X509(reader.get(), nullptr, no_password, nullptr)})
    all += written_by([&](BIO* out) { return PEM_write_bio_X509(out, next.get()); });
  require_openssl(!all.empty(), "it holds no certificate in PEM");
  return all;
}

std::string key_in(std::string_view pem) {
  return key_to_pem(parse_key(pem).get());
}

}  // namespace nodeagent
