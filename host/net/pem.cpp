#include "net/pem.hpp"

#include "net/tls.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <openssl/err.h>
#include <openssl/pem.h>

namespace davit::net {
namespace {

Owned<BIO> reader(std::string_view text) {
  ERR_clear_error();
  Owned<BIO> source(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
  require(source != nullptr, "read PEM");
  return source;
}

// Without this callback, OpenSSL would prompt on the terminal for the password of an encrypted block.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
  return -1;
}

template <class Write>
std::string written(Write write) {
  const Owned<BIO> sink(BIO_new(BIO_s_mem()));
  require(sink != nullptr && write(sink.get()) == 1, "write PEM");
  char* text = nullptr;
  const long length = BIO_get_mem_data(sink.get(), &text);
  return {text, static_cast<std::size_t>(length)};
}

}  // namespace

void throw_invalid(const std::string& message) {
  ERR_clear_error();
  throw Error(Code::Invalid, message);
}

void require(bool succeeded, std::string_view step) {
  if (!succeeded) throw Error(Code::Invalid, concat("cannot ", step, ": ", take_tls_error()));
}

std::vector<Owned<X509>> read_certificates(std::string_view pem) {
  const Owned<BIO> source = reader(pem);
  std::vector<Owned<X509>> certificates;
  while (Owned<X509> next{PEM_read_bio_X509(source.get(), nullptr, no_password, nullptr)}) {
    certificates.push_back(std::move(next));
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    throw_invalid(concat("certificate ", certificates.size() + 1, " is malformed"));
  }
  if (certificates.empty()) throw_invalid("there is no certificate in PEM form");
  ERR_clear_error();
  return certificates;
}

Owned<EVP_PKEY> read_key(std::string_view pem, const X509& certificate) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader(pem).get(), nullptr, no_password, nullptr));
  if (!key) throw_invalid("there is no well-formed, unencrypted private key in PEM form");
  if (X509_check_private_key(&certificate, key.get()) != 1)
    throw_invalid("the key does not belong to the certificate");
  return key;
}

std::string to_pem(const X509& certificate) {
  return written([&](BIO* sink) { return PEM_write_bio_X509(sink, &certificate); });
}

std::string to_pem(const EVP_PKEY& key) {
  return written(
      [&](BIO* sink) { return PEM_write_bio_PrivateKey(sink, &key, nullptr, nullptr, 0, nullptr, nullptr); });
}

}  // namespace davit::net
