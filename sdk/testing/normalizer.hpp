#pragma once

#include <davit/json.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace davit::test::detail {

/// Removes from objects what differs between two runs of one scenario, so that the runs can be compared.
class Normalizer {
 public:
  /// Makes every later occurrence of `text` read as `placeholder`.
  void replace(std::string text, std::string placeholder);
  /// Calls `replace` for the object's name, if the API server generated it.
  void learn_name(const Json& object);
  void add_edit(std::function<void(Json&)> edit) { edits_.push_back(std::move(edit)); }

  [[nodiscard]] std::string normalize_object(Json object) const;
  [[nodiscard]] std::string normalize_text(std::string text) const;
  /// Returns the object's kind, name and controller, such as "Pod web-* of ReplicaSet web".
  [[nodiscard]] std::string role_of(Json object) const;

 private:
  // A string sorts before its own prefixes, and so is replaced first.
  std::map<std::string, std::string, std::greater<>> placeholders_;
  std::vector<std::function<void(Json&)>> edits_;
};

}  // namespace davit::test::detail
