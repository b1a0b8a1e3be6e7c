// Signs the router's scoped tokens. It shares no code with the router.
#pragma once

#include <davit/base64.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <openssl/hmac.h>

#include <array>
#include <string>
#include <string_view>

namespace davit::test {

inline std::string url_base64(std::string_view bytes) {
  std::string text;
  for (const char digit : encode_base64(bytes)) {
    if (digit == '+' || digit == '/') {
      text += digit == '+' ? '-' : '_';
    } else if (digit != '=') {
      text += digit;
    }
  }
  return text;
}

/// Returns a token whose payload is `encoded` as it is, whether or not that is valid.
inline std::string sign_payload(std::string_view encoded, std::string_view secret) {
  const std::string message = concat("agent-sandbox/scoped-token/v1.", encoded);
  std::array<unsigned char, 32> mac{};
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(message.data()), message.size(), mac.data(), nullptr);
  return concat("v1.", encoded, ".", url_base64(std::string(mac.begin(), mac.end())));
}

inline std::string scoped_token(const Json& claims, std::string_view secret) {
  return sign_payload(url_base64(claims.dump()), secret);
}

}  // namespace davit::test
