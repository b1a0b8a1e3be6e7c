// Verifies agent-sandbox's scoped tokens. A token is "v1.PAYLOAD.SIGNATURE", with both parts in unpadded URL
// base64. The payload is JSON that names one Sandbox and an expiry, and the signature is an HMAC-SHA256.
#pragma once

#include "sandbox/router/authorizer.hpp"

#include <davit/key.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox::router {

struct TokenScope {
  davit::Key sandbox;
  /// The token is valid before this many seconds after the Unix epoch.
  std::int64_t expiry = 0;
};

/// Returns the secret in a file's content, which is what remains without a byte order mark and the white
/// space around it. Throws `davit::Error` if that is too short.
std::string secret_in(std::string_view content);

/// Returns the scope of a well-formed token that was signed with `secret`, whether or not it has expired.
std::optional<TokenScope> verify_scoped_token(std::string_view token, std::string_view secret);

Verdict verdict_for(const TokenScope& scope, const davit::Key& sandbox, davit::Time now);

}  // namespace sandbox::router
