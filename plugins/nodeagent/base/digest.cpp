#include "nodeagent/base/digest.hpp"

#include <davit/error.hpp>

#include <openssl/evp.h>

#include <array>
#include <span>

namespace nodeagent {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw davit::Error(davit::Code::Failed, "OpenSSL cannot compute a hash");
}

}  // namespace

Hasher::Hasher(std::string_view algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* type = algorithm == "sha512" ? EVP_sha512() : EVP_sha256();
  require(context_ && EVP_DigestInit_ex(context_.get(), type, nullptr) == 1);
}

void Hasher::add(std::string_view bytes) {
  require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Hasher::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  unsigned length = 0;
  require(EVP_DigestFinal_ex(context_.get(), hash.data(), &length) == 1);
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned byte : std::span(hash).first(length))
    hex.append({digits[byte >> 4U], digits[byte & 0xFU]});
  return hex;
}

std::string sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.finish();
}

}  // namespace nodeagent
