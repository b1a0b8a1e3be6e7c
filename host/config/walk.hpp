#pragma once

#include "config/node.hpp"

#include <davit/json.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::config {

struct Problem {
  int line = 0;
  std::string key;  ///< Such as "plugins.sandbox.rights[0]". Empty for the whole document.
  std::string cause;
};

/// Types and checks YAML by a schema in one pass, and collects every problem that it meets.
class Walk {
 public:
  /// Settings of the format "path" are made absolute against `folder`.
  explicit Walk(std::string folder) : folder_(std::move(folder)) {}

  /// `node` typed by a checked `schema`, with defaults filled in. A wrong value reads as if it were absent.
  Json read(const Node& node, const Json& schema, const std::string& key);
  /// The schema's default, read in the same way. `line` is blamed for its problems.
  Json read_default(const Json& schema, const std::string& key, int line);

  void report(int line, std::string key, std::string cause);
  [[nodiscard]] const std::vector<Problem>& problems() const noexcept { return problems_; }

 private:
  Json read_object(const Node& node, const Json& schema, const std::string& key);
  Json read_array(const Node& node, const Json& schema, const std::string& key);
  Json read_scalar(const Node& node, const Json& schema);
  Json read_untyped(const Node& node, const std::string& key);
  Json read_absent(const Json& schema, const std::string& key, int line);

  std::string folder_;
  std::vector<Problem> problems_;
};

bool is_known_format(std::string_view name);

/// "`parent`.`name`", with quotes around a name that would otherwise mislead.
std::string child_key(std::string_view parent, std::string_view name);

}  // namespace davit::config
