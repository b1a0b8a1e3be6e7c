#pragma once

#include <davit/context.hpp>
#include <davit/key.hpp>

#include <cstdint>
#include <string_view>

namespace sandbox::router {

enum class Verdict : std::uint8_t {
  Allowed,
  /// The token is absent, malformed, forged or expired.
  Unauthenticated,
  /// The token is valid, but not for this Sandbox.
  Forbidden,
  /// The token cannot be checked now, and the client should try again.
  Unavailable,
  /// The API server is being asked.
  Pending,
};

struct Authorization {
  Verdict verdict = Verdict::Unauthenticated;
  /// While the verdict is `Pending`, the request must be held for this key.
  davit::Key awaited;
};

struct Caller {
  /// The bearer token, which is never empty.
  std::string_view token;
  std::string_view ip;
};

/// Decides who may reach a Sandbox. The decision never depends on whether the Sandbox exists.
class Authorizer {
 public:
  virtual ~Authorizer() = default;

  /// This is thread-safe, and does not block.
  virtual Authorization authorize(davit::Context& ctx, const Caller& caller, const davit::Key& sandbox) = 0;
};

}  // namespace sandbox::router
