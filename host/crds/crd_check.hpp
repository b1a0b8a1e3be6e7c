#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

namespace davit::crds {

/// Something in a CRD that the API server would reject, would drop as an unknown field, or would use to make
/// an invalid object.
struct Mistake {
  /// The keys that lead to it, such as {"properties", "size", "type"}. An index into a list is its digits.
  std::vector<std::string> path;
  std::string cause;

  /// Returns "PATH: cause".
  [[nodiscard]] std::string to_string() const;
};

/// Checks a CRD's name and the names of the fields of its `spec`. In each schema it finds unknown keywords,
/// unknown and missing types, keywords whose value has the wrong type, and defaults that do not fit.
std::vector<Mistake> mistakes_in_crd(const Json& crd);

}  // namespace davit::crds
