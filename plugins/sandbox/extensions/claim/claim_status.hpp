// Computes the status of a SandboxClaim, and the time at which it expires.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

inline constexpr std::string_view claim_expired = "ClaimExpired";

/// Why a claim is not Ready. It overrides the Ready condition of the claim's Sandbox.
struct NotReadyReason {
  NotReadyReason(std::string_view reason_text, std::string_view message_text)
      : reason(reason_text), message(message_text) {}

  std::string reason;
  std::string message;
};

/// `sandbox` is the Sandbox that the claim controls, or null.
Json claim_status(const Json& claim, const Json& sandbox, const std::optional<NotReadyReason>& not_ready,
                  davit::Time now);

/// Throws `davit::Error` if a timestamp does not parse.
std::optional<davit::Time> claim_expiry(const Json& claim, const Json& sandbox);

}  // namespace sandbox
