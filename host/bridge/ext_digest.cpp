#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <boost/algorithm/hex.hpp>

#include <array>

namespace davit::bridge {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string hex_of(const Digest& digest) {
  std::string digits;
  boost::algorithm::hex_lower(digest, std::back_inserter(digits));
  return digits;
}

davit_code sha256(davit_call* call, davit_str bytes, davit_str* hex) noexcept {
  return guarded(call, [&] {
    const std::string_view input = view(bytes);
    Digest digest{};
    if (!SHA256(reinterpret_cast<const unsigned char*>(input.data()), input.size(), digest.data()))
      throw Error(Code::Failed, "OpenSSL cannot compute SHA-256");
    required(hex, "the result") = call->return_borrowed(hex_of(digest));
  });
}

davit_code verify_hmac_sha256(davit_call* call, davit_str key, davit_str bytes, davit_str hex,
                              std::uint32_t* matches) noexcept {
  return guarded(call, [&] {
    if (key.len == 0) throw Error(Code::Invalid, "the key of an HMAC is empty");
    Digest digest{};
    if (!EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.ptr, key.len,
                   reinterpret_cast<const unsigned char*>(bytes.ptr), bytes.len, digest.data(), digest.size(),
                   nullptr))
      throw Error(Code::Failed, "OpenSSL cannot compute HMAC-SHA256");
    const std::string right = hex_of(digest);
    const std::string given = lower_case(view(hex));
    required(matches, "the result") =
        given.size() == right.size() && CRYPTO_memcmp(given.data(), right.data(), right.size()) == 0;
  });
}

}  // namespace

constinit const davit_digest_ext digest_table{sizeof(davit_digest_ext), sha256, verify_hmac_sha256};

}  // namespace davit::bridge
