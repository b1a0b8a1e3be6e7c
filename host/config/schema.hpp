#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

/// Settings are described in the subset of JSON Schema that docs/configuration.md states.
namespace davit::config {

/// Throws `Code::Invalid` naming a keyword that is unsupported or misused, or a default that the schema
/// itself refuses.
void check_schema(const Json& schema);

/// One line of a table of settings.
struct Setting {
  std::string key;            ///< Such as "log.level", "rights[].verbs" or "plugins.NAME.path".
  std::string type;           ///< Such as "integer", "duration", "list of string" or "text | json".
  std::string default_value;  ///< As JSON, or "required", or empty.
  std::string description;
};

/// Every setting of a schema, sorted by key within each level. A null schema has none.
std::vector<Setting> describe(const Json& schema);

}  // namespace davit::config
