#pragma once

#include <compare>
#include <string>

namespace davit {

/// What a controller reconciles.
struct Key {
  std::string ns;
  std::string name;
  std::string part;  ///< Opaque to the host, and usually empty.

  /// "ns/name", without what is empty.
  [[nodiscard]] std::string to_string() const {
    return (ns.empty() ? name : ns + '/' + name) + (part.empty() ? part : '#' + part);
  }

  friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
};

}  // namespace davit
