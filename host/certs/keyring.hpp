// Self-issued certificates, their life cycle, and their form in a Secret. Nothing here does I/O.
#pragma once

#include "net/x509.hpp"
#include "registration/bundle.hpp"
#include "registration/timing.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace davit::certs {

/// How far a change of authority has come.
enum class Phase : std::uint8_t {
  Steady,
  Publishing,  ///< Not every `caBundle` has been seen to hold the new authority.
  Settling,    ///< API servers may not have heard of it yet.
  Retiring,    ///< The new leaf is served, but some replica may still have the old one.
};

std::string_view phase_name(Phase phase);

/// What the replicas of a host share. Each pair either parses and matches, or is empty.
struct Keyring {
  net::KeyPair leaf;
  net::KeyPair issuer;
  /// The authority that takes over from `issuer` once it is trusted.
  net::KeyPair successor;
  /// What every `caBundle` must hold.
  registration::Bundle authorities;
  Phase phase = Phase::Steady;
  /// The earliest end of `Settling` or `Retiring`.
  Time phase_ends;

  /// Whether the issuer stands in for one that was lost, and may not be trusted yet.
  [[nodiscard]] bool is_recovering() const noexcept {
    return successor.empty() && (phase == Phase::Publishing || phase == Phase::Settling);
  }
  /// Whether the leaf is for that name, and has not expired.
  [[nodiscard]] bool can_serve(std::string_view name, Time at) const;

  bool operator==(const Keyring&) const = default;
};

/// What one replica knows.
struct Circumstances {
  Time now;
  std::string host;
  std::string server_name;
  registration::Published published;
  /// The issuer of the leaf that it serves.
  registration::Bundle relied_on;
};

/// The keyring with whatever is missing or due done. Replicas that differ in their circumstances only ever
/// add to each other's results.
Keyring advance(Keyring keyring, const Circumstances& circumstances,
                const registration::Lifetimes& lifetimes);

/// Whether a later release wrote the Secret. Then only its leaf and authorities can be relied on.
bool has_later_format(const Json& secret);
/// What is missing or malformed is left empty. Null gives an empty keyring.
Keyring read_keyring(const Json& secret);
/// Leaves the Secret's other keys and annotations as they are.
void write_keyring(const Keyring& keyring, Json& secret);

}  // namespace davit::certs
