#include "net/base64.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <openssl/evp.h>

namespace davit::net {
namespace {

/// Runs one of OpenSSL's block coders, which writes at most `room` bytes and a NUL.
std::string recode(decltype(EVP_EncodeBlock)& coder, std::string_view input, std::size_t room) {
  std::string output(room, '\0');
  coder(reinterpret_cast<unsigned char*>(output.data()), reinterpret_cast<const unsigned char*>(input.data()),
        static_cast<int>(input.size()));
  return output;
}

}  // namespace

std::string encode_base64(std::string_view bytes) {
  return recode(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4);
}

std::string decode_base64(std::string_view text) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == '\r' || c == '\n'; });

  // OpenSSL accepts padding anywhere, and decodes it as zeros.
  const std::size_t digits = packed.find_last_not_of('=') + 1;
  const std::size_t padding = packed.size() - digits;
  if (packed.size() % 4 != 0 || padding > 2 || packed.find_first_not_of(alphabet) < digits) {
    throw Error(Code::Invalid, "it is not base64");
  }
  std::string bytes = recode(EVP_DecodeBlock, packed, packed.size() / 4 * 3);
  bytes.resize(bytes.size() - padding);
  return bytes;
}

std::string basic_authorization(std::string_view user, std::string_view password) {
  return "Basic " + encode_base64(concat(user, ":", password));
}

}  // namespace davit::net
