#pragma once

#include "json/object.hpp"

#include <davit/selector.hpp>

#include <compare>
#include <string>
#include <vector>

namespace davit::cache {

/// Says what one list and watch covers. Users with equal specs share one informer.
struct WatchSpec {
  std::string api_version;
  std::string kind;
  std::string ns;  ///< An empty namespace means every namespace.
  std::string labels;
  std::string fields;
  bool metadata_only = false;
  /// The dotted paths to keep besides the metadata. If there are none, everything is kept.
  std::vector<std::string> keep;

  /// Returns the canonical form of this spec. Throws `Code::Invalid` for an invalid selector or path.
  [[nodiscard]] WatchSpec normalised() const;
  [[nodiscard]] json::Transform transform() const;
  /// Describes the watch for logs, as in "Pod (v1) in namespace a with labels b".
  [[nodiscard]] std::string to_string() const;

  friend std::strong_ordering operator<=>(const WatchSpec&, const WatchSpec&) = default;
};

/// Evaluates a watch's label and field selectors locally, as the API server would.
class SelectorMatcher {
 public:
  /// Throws `Code::Invalid` for an invalid selector.
  explicit SelectorMatcher(const WatchSpec& spec);

  /// `object` must have all of its fields, and so must not come from a cache that trims them.
  [[nodiscard]] bool includes(const json::Object& object) const;

 private:
  struct FieldTerm {
    std::string path;
    std::string value;
    bool negated = false;
  };

  Selector labels_;
  std::vector<FieldTerm> fields_;
};

}  // namespace davit::cache
