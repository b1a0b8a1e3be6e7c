#pragma once

#include <davit/time.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace davit::registration {

/// A set of trusted CA certificates, as in a `caBundle`.
class CABundle {
 public:
  CABundle() = default;
  /// Malformed PEM gives an empty bundle.
  explicit CABundle(std::string_view pem);

  /// Returns the certificates in a fixed order, so that equal bundles have equal PEM.
  [[nodiscard]] std::string pem() const;
  [[nodiscard]] std::size_t size() const noexcept { return expiries_.size(); }
  [[nodiscard]] bool empty() const noexcept { return expiries_.empty(); }
  [[nodiscard]] bool includes(const CABundle& other) const;
  [[nodiscard]] CABundle unexpired(Time at) const;

  void add(const CABundle& other);

  bool operator==(const CABundle&) const = default;

 private:
  std::map<std::string, Time> expiries_;  // The key is the certificate's PEM.
};

/// The `caBundle` values that were last seen in this host's webhook configurations and converted CRDs.
struct PublishedBundles {
  /// False if the watch of one of those objects has not synced yet.
  bool complete = true;
  std::vector<CABundle> bundles;

  [[nodiscard]] bool all_include(const CABundle& ca_certs) const;
  [[nodiscard]] CABundle merged() const;
};

}  // namespace davit::registration
