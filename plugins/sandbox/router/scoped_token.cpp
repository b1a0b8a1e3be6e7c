#include "sandbox/router/scoped_token.hpp"

#include <davit/base64.hpp>
#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>

namespace sandbox::router {
namespace {

constexpr std::string_view token_version = "v1.";
constexpr std::string_view signing_context = "agent-sandbox/scoped-token/v1.";
constexpr std::size_t min_secret_bytes = 32;

std::string encode_url_base64(std::string_view bytes) {
  std::string text = davit::encode_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// Throws `davit::Error` unless the text is unpadded URL base64.
std::string decode_url_base64(std::string_view text) {
  if (text.find_first_of("+/=\r\n") != std::string_view::npos)
    throw davit::Error(davit::Code::Invalid, "it is not unpadded URL base64");
  std::string padded(text);
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.append((4 - padded.size() % 4) % 4, '=');
  return davit::decode_base64(padded);
}

std::string signature_of(std::string_view payload, std::string_view secret) {
  const std::string message = davit::concat(signing_context, payload);
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  std::size_t size = 0;
  if (EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, secret.data(), secret.size(),
                reinterpret_cast<const unsigned char*>(message.data()), message.size(), mac.data(),
                mac.size(), &size) == nullptr)
    throw davit::Error(davit::Code::Failed, "OpenSSL cannot compute an HMAC-SHA256");
  return encode_url_base64({reinterpret_cast<const char*>(mac.data()), size});
}

std::optional<TokenScope> scope_in(std::string_view payload) {
  try {
    const davit::Json claims = davit::Json::parse(decode_url_base64(payload));
    TokenScope scope{{std::string(claims["ns"].as_string()), std::string(claims["name"].as_string())},
                     claims["exp"].as_int()};
    if (scope.sandbox.ns.empty() || scope.sandbox.name.empty() || !claims["exp"].is_int())
      return std::nullopt;
    return scope;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string secret_in(std::string_view content) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());
  const std::string_view secret = davit::trim(content);
  if (secret.size() < min_secret_bytes) {
    throw davit::Error(davit::Code::Invalid,
                       davit::concat("the secret must have at least ", min_secret_bytes, " bytes"));
  }
  return std::string(secret);
}

std::optional<TokenScope> verify_scoped_token(std::string_view token, std::string_view secret) {
  if (!token.starts_with(token_version)) return std::nullopt;
  token.remove_prefix(token_version.size());
  const std::size_t dot = token.find('.');
  if (dot == std::string_view::npos) return std::nullopt;
  const std::string_view payload = token.substr(0, dot);
  const std::string_view signature = token.substr(dot + 1);

  // The comparison takes constant time, and the payload is parsed only once it is known to be authentic.
  const std::string expected = signature_of(payload, secret);
  if (signature.size() != expected.size() ||
      CRYPTO_memcmp(signature.data(), expected.data(), expected.size()) != 0)
    return std::nullopt;
  return scope_in(payload);
}

Verdict verdict_for(const TokenScope& scope, const davit::Key& sandbox, davit::Time now) {
  if (std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count() >= scope.expiry)
    return Verdict::Unauthenticated;
  return scope.sandbox == sandbox ? Verdict::Allowed : Verdict::Forbidden;
}

}  // namespace sandbox::router
