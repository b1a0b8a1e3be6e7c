#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

/// Settings are described in the subset of JSON Schema that docs/configuration.md lists.
namespace davit::config {

/// Validates a schema. Throws `Code::Invalid` for a keyword that is unsupported or misused, and for a default
/// that does not match the schema.
void check_schema(const Json& schema);

/// One row in a table of settings.
struct Setting {
  std::string key;            ///< For example "log.level", "rights[].verbs" or "plugins.NAME.path".
  std::string type;           ///< For example "integer", "duration", "list of string" or "text | json".
  std::string default_value;  ///< The default as JSON, the word "required", or empty if there is neither.
  std::string description;
};

/// Returns every setting of a schema, sorted by key within each level. A null schema has none.
std::vector<Setting> describe(const Json& schema);

}  // namespace davit::config
