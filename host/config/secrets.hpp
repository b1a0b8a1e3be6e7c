#pragma once

#include "config/node.hpp"

#include <davit/json.hpp>

#include <functional>
#include <set>
#include <string>
#include <vector>

/// A setting of the format "secret" is a string, or names the file or environment variable that holds one. No
/// error about it shows anything that was written for it, except the name of that file or variable.
namespace davit::config {

struct Secret {
  std::string value;
  /// If the file or variable is not available, this says why, and `value` is a stand-in that fits the schema.
  std::string absence;
};

bool is_secret(const Json& schema);
/// Returns whether the schema, or one within it, is that of a secret.
bool holds_secret(const Json& schema);

/// Reads a secret. A relative path is resolved against `directory`. Throws `Code::Invalid` if the setting is
/// malformed, or if the file or variable is empty or is not text.
Secret read_secret(const Node& node, const Json& schema, const std::string& directory);

/// Returns the files that may hold secrets, in settings that were read with no schema.
std::set<std::string> secret_files(const Json& settings, const std::string& directory);

/// Returns `settings` with each secret replaced by what `replacement` returns for the keys that lead to it.
Json with_secrets_replaced(const Json& settings, const Json& schema,
                           const std::function<Json(const std::vector<std::string>&)>& replacement);

}  // namespace davit::config
