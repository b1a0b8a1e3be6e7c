#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"

#include <openssl/sha.h>
#include <boost/algorithm/hex.hpp>

#include <array>

namespace davit::bridge {
namespace {

davit_code sha256(davit_call* call, davit_str bytes, davit_str* hex) noexcept {
  return guarded(call, [&] {
    const std::string_view input = view(bytes);
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    if (!SHA256(reinterpret_cast<const unsigned char*>(input.data()), input.size(), digest.data()))
      throw Error(Code::Failed, "OpenSSL cannot compute SHA-256");
    std::string digits;
    boost::algorithm::hex_lower(digest, std::back_inserter(digits));
    required(hex, "the result") = call->return_borrowed(std::move(digits));
  });
}

}  // namespace

constinit const davit_digest_ext digest_table{sizeof(davit_digest_ext), sha256};

}  // namespace davit::bridge
