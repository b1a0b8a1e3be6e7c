#pragma once

#include "json/object.hpp"

#include <davit/selector.hpp>

#include <compare>
#include <string>
#include <vector>

namespace davit::cache {

/// What one list and watch covers. Equal specs share one.
struct WatchSpec {
  std::string api_version;
  std::string kind;
  std::string ns;  ///< Empty: every namespace.
  std::string labels;
  std::string fields;
  bool metadata_only = false;
  std::vector<std::string> keep;  ///< Dotted paths. None: everything.

  /// The same watch, spelt one way. Throws `Code::Invalid` for a bad selector or path.
  [[nodiscard]] WatchSpec normalised() const;
  [[nodiscard]] json::Shape shape() const;
  /// For people: "Pod (v1) in namespace a with labels b".
  [[nodiscard]] std::string to_string() const;

  friend std::strong_ordering operator<=>(const WatchSpec&, const WatchSpec&) = default;
};

/// Decides here what the server decides for a watch: whether an object is within its selectors.
class Membership {
 public:
  /// Throws `Code::Invalid` for a bad selector.
  explicit Membership(const WatchSpec& spec);

  /// `object` must be whole.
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
