#pragma once

#include <compare>
#include <string>

namespace davit {

/// Names what a controller reconciles, like controller-runtime's Request.
struct Key {
  std::string ns;
  std::string name;
  /// Lets a controller have several keys for one object. The host does not interpret it, and it is usually
  /// empty.
  std::string part;

  /// Returns "ns/name#part", leaving out the empty pieces.
  [[nodiscard]] std::string to_string() const {
    return (ns.empty() ? name : ns + '/' + name) + (part.empty() ? part : '#' + part);
  }

  friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
};

}  // namespace davit
