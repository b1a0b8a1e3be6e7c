#include "support/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <atomic>
#include <memory>
#include <stdexcept>

namespace davit::test {
namespace {

struct Free {
  void operator()(BIO* text) const { BIO_free(text); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const { X509_EXTENSION_free(extension); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
};
template <class Object>
using Owned = std::unique_ptr<Object, Free>;

template <class Object>
Owned<Object> from_pem(const std::string& pem, Object* (*read)(BIO*, Object**, pem_password_cb*, void*)) {
  return Owned<Object>(read(Owned<BIO>(BIO_new_mem_buf(pem.c_str(), -1)).get(), nullptr, nullptr, nullptr));
}

template <class Write>
std::string to_pem(Write write) {
  const Owned<BIO> text(BIO_new(BIO_s_mem()));
  if (write(text.get()) != 1) throw std::runtime_error("cannot write a test certificate");
  char* data = nullptr;
  const long size = BIO_get_mem_data(text.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

std::string key_to_pem(const EVP_PKEY* key, KeyForm form) {
  return to_pem([&](BIO* out) {
    if (form == KeyForm::Sec1 || form == KeyForm::Pkcs1) {
      return PEM_write_bio_PrivateKey_traditional(out, key, nullptr, nullptr, 0, nullptr, nullptr);
    }
    const EVP_CIPHER* cipher = form == KeyForm::Encrypted ? EVP_aes_128_cbc() : nullptr;
    return PEM_write_bio_PKCS8PrivateKey(out, key, cipher, "word", 4, nullptr, nullptr);
  });
}

void extend(X509* certificate, int kind, const std::string& value) {
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()));
  if (!extension) throw std::invalid_argument("not the value of a certificate extension: " + value);
  X509_add_ext(certificate, extension.get(), -1);
}

Certificate make(const std::string& common_name, const CertificateOptions& options, X509* issuer,
                 EVP_PKEY* issuer_key) {
  static std::atomic<long> serial = 0;
  constexpr long day = 86'400;
  const Owned<EVP_PKEY> key(options.key_form == KeyForm::Pkcs1
                                ? EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{2048})
                                : EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509> owner(X509_new());
  X509* made = owner.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), ++serial);
  X509_gmtime_adj(X509_getm_notBefore(made), -2 * day);
  X509_gmtime_adj(X509_getm_notAfter(made), options.expired ? -day : day);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_UTF8,
                             reinterpret_cast<const unsigned char*>(common_name.c_str()), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(issuer != nullptr ? issuer : made));
  X509_set_pubkey(made, key.get());
  if (options.ca) extend(made, NID_basic_constraints, "critical,CA:TRUE");
  if (!options.names.empty()) extend(made, NID_subject_alt_name, options.names);
  X509_sign(made, issuer != nullptr ? issuer_key : key.get(), EVP_sha256());
  return {.pem = to_pem([&](BIO* out) { return PEM_write_bio_X509(out, made); }),
          .key = key_to_pem(key.get(), options.key_form)};
}

}  // namespace

Certificate Certificate::root(const std::string& common_name) {
  return make(common_name, {.ca = true}, nullptr, nullptr);
}

Certificate Certificate::issue(const std::string& common_name, const CertificateOptions& options) const {
  return make(common_name, options, from_pem(pem, PEM_read_bio_X509).get(),
              from_pem(key, PEM_read_bio_PrivateKey).get());
}

ServerIdentity Certificate::server(const std::string& names) const {
  const Certificate leaf = issue("server", {.names = names});
  return {leaf.pem, leaf.key};
}

}  // namespace davit::test
