// What a claim's status should say, and when the claim expires.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

inline constexpr std::string_view claim_expired = "ClaimExpired";

/// Why a claim is not Ready, whatever its Sandbox says.
struct NotReadyReason {
  NotReadyReason(std::string_view reason_text, std::string_view message_text)
      : reason(reason_text), message(message_text) {}

  std::string reason;
  std::string message;
};

/// `sandbox` is the one that the claim controls, or null.
Json claim_status(const Json& claim, const Json& sandbox, const std::optional<NotReadyReason>& not_ready,
                  davit::Time now);

/// Throws `davit::Error` for a time that cannot be read.
std::optional<davit::Time> claim_expiry(const Json& claim, const Json& sandbox);

}  // namespace sandbox
