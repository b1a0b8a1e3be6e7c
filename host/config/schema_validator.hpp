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
  std::string key;  ///< For example "plugins.sandbox.rights[0]". It is empty for the whole document.
  std::string cause;
};

/// Converts YAML to JSON according to a schema and validates it, in one pass. It collects every problem and
/// does not stop at the first.
class SchemaValidator {
 public:
  /// Relative settings of the format "path" are resolved against `directory`.
  explicit SchemaValidator(std::string directory) : directory_(std::move(directory)) {}

  /// Returns `node` as JSON, with the defaults of `schema` filled in. The schema must have passed
  /// `check_schema`. An invalid value is reported and then treated as absent.
  Json read(const Node& node, const Json& schema, const std::string& key);
  /// Like `read`, for the schema's default. Problems are reported at `line`.
  Json read_default(const Json& schema, const std::string& key, int line);

  void report(int line, std::string key, std::string cause);
  [[nodiscard]] const std::vector<Problem>& problems() const noexcept { return problems_; }

 private:
  Json read_object(const Node& node, const Json& schema, const std::string& key);
  Json read_array(const Node& node, const Json& schema, const std::string& key);
  Json read_scalar(const Node& node, const Json& schema);
  Json read_untyped(const Node& node, const std::string& key);
  Json read_absent(const Json& schema, const std::string& key, int line);

  std::string directory_;
  std::vector<Problem> problems_;
};

bool is_known_format(std::string_view name);

/// Returns the candidate that `word` is most likely a misspelling of. There must be at least one.
std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& candidates);

/// Returns "`parent`.`name`". A name with dots or unusual characters is quoted.
std::string child_key(std::string_view parent, std::string_view name);

}  // namespace davit::config
