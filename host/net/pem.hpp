// Converts OpenSSL's objects to and from PEM. Only this layer's sources may include this header.
#pragma once

#include <openssl/x509v3.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace davit::net {

struct Free {
  void operator()(BIO* text) const noexcept { BIO_free(text); }
  void operator()(X509* certificate) const noexcept { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const noexcept { X509_EXTENSION_free(extension); }
  void operator()(GENERAL_NAMES* names) const noexcept { GENERAL_NAMES_free(names); }
  void operator()(EVP_PKEY* key) const noexcept { EVP_PKEY_free(key); }
};
template <class Object>
using Owned = std::unique_ptr<Object, Free>;

// All of the functions below throw `Code::Invalid`, and never quote their input.

[[noreturn]] void throw_invalid(const std::string& message);
/// Throws with OpenSSL's reason unless the step succeeded.
void require(bool succeeded, std::string_view step);

/// Returns the certificates in `pem`. Throws if there are none.
std::vector<Owned<X509>> read_certificates(std::string_view pem);
/// Throws unless the key belongs to `certificate`.
Owned<EVP_PKEY> read_key(std::string_view pem, const X509& certificate);

std::string to_pem(const X509& certificate);
std::string to_pem(const EVP_PKEY& key);

}  // namespace davit::net
