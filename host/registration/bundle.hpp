#pragma once

#include <davit/time.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace davit::registration {

/// A set of trusted certificates, as in a `caBundle`.
class Bundle {
 public:
  Bundle() = default;
  /// Text that is malformed gives an empty bundle.
  explicit Bundle(std::string_view pem);

  /// The same text for the same set.
  [[nodiscard]] std::string pem() const;
  [[nodiscard]] std::size_t size() const noexcept { return expiries_.size(); }
  [[nodiscard]] bool empty() const noexcept { return expiries_.empty(); }
  [[nodiscard]] bool includes(const Bundle& other) const;
  [[nodiscard]] Bundle unexpired(Time at) const;

  void add(const Bundle& other);

  bool operator==(const Bundle&) const = default;

 private:
  std::map<std::string, Time> expiries_;  // By PEM.
};

/// What the objects that send the API server to this host were seen to trust.
struct Published {
  /// Whether all of those objects have been seen.
  bool complete = true;
  std::vector<Bundle> bundles;

  [[nodiscard]] bool all_include(const Bundle& authorities) const;
  [[nodiscard]] Bundle merged() const;
};

}  // namespace davit::registration
