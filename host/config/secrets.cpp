#include "config/secrets.hpp"

#include "config/yaml_input.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace davit::config {
namespace {

// This is the size limit of a Kubernetes Secret.
constexpr std::size_t max_secret_bytes = std::size_t{1} << 20U;

bool is_empty_string(const Json& value) {
  return value.is_string() && value.as_string().empty();
}

Secret stand_in(const Json& schema, std::string absence) {
  std::string value = "unavailable";
  const std::int64_t longest = std::min(schema["maxLength"].as_int(std::ssize(value)), std::ssize(value));
  value.resize(static_cast<std::size_t>(std::max(longest, schema["minLength"].as_int())), '-');
  return {std::string(schema["enum"].item(0).as_string(value)), std::move(absence)};
}

// Editors and `echo` add a line break, which is no part of a token. A Secret that is made from such a file
// passes it on to a variable.
Secret from_content(std::string_view bytes, const Json& schema, std::string_view source) {
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw Error(Code::Invalid, concat(source, " is not Unicode text"));
  const std::string_view value = trim(*text);
  if (value.empty() && !is_empty_string(schema["default"]))
    throw Error(Code::Invalid, concat(source, " is empty"));
  return {std::string(value)};
}

Secret from_file(const std::string& path, const Json& schema) {
  // Reading a pipe or a device could block, and could not be repeated at a reload.
  std::error_code unknown;
  if (const auto status = std::filesystem::status(path, unknown); exists(status) && !is_regular_file(status))
    throw Error(Code::Invalid, concat(path, " is not a regular file"));
  std::string bytes;
  try {
    bytes = os::read_file(path, max_secret_bytes);
  } catch (const Error& error) {
    return stand_in(schema, error.what());
  }
  return from_content(bytes, schema, path);
}

Secret from_variable(const std::string& name, const Json& schema) {
  const std::string source = concat("the environment variable ", quote(name));
  const char* const value = std::getenv(name.c_str());
  return value ? from_content(value, schema, source) : stand_in(schema, source + " is not set");
}

std::string path_in(const std::string& directory, std::string_view file) {
  return std::filesystem::path(directory) / file;
}

Json replace_secrets(const Json& value, const Json& schema, std::vector<std::string>& keys,
                     const std::function<Json(const std::vector<std::string>&)>& replacement) {
  if (is_secret(schema)) return is_empty_string(value) ? value : replacement(keys);
  const auto replace_below = [&](std::string key, const Json& part, const Json& its_schema) {
    keys.push_back(std::move(key));
    Json replaced = replace_secrets(part, its_schema, keys, replacement);
    keys.pop_back();
    return replaced;
  };
  Json result = value;
  for (std::size_t i = 0; i < value.items().size(); ++i)
    result.edit_items()[i] = replace_below(concat(i), value.item(i), schema["items"]);
  for (const auto& [key, member] : value.members()) {
    const Json& properties = schema["properties"];
    result.set(key,
               replace_below(key, member,
                             properties.contains(key) ? properties[key] : schema["additionalProperties"]));
  }
  return result;
}

}  // namespace

bool is_secret(const Json& schema) {
  return schema["format"] == "secret";
}

bool holds_secret(const Json& schema) {
  if (!schema.is_object()) return false;
  return is_secret(schema) || holds_secret(schema["items"]) || holds_secret(schema["additionalProperties"]) ||
         std::ranges::any_of(schema["properties"].members(), holds_secret, &Json::Member::value);
}

Secret read_secret(const Node& node, const Json& schema, const std::string& directory) {
  if (node.kind == Node::Kind::Scalar) return {node.text};
  const Node& from = node["valueFrom"];
  if (node.entries.size() == 1 && from.entries.size() == 1) {
    const auto& [source, line, name] = from.entries.front();
    const bool is_named = !name.text.empty() && name.text.find('\0') == std::string::npos;
    if (is_named && source == "file") return from_file(path_in(directory, name.text), schema);
    if (is_named && source == "env") return from_variable(name.text, schema);
  }
  throw Error(Code::Invalid, "expected a string, {valueFrom: {file: PATH}} or {valueFrom: {env: NAME}}");
}

std::set<std::string> secret_files(const Json& settings, const std::string& directory) {
  std::set<std::string> files;
  if (const Json& file = settings["valueFrom"]["file"]; !file.is_null())
    files.insert(path_in(directory, file.as_string(file.dump())));
  for (const Json& item : settings.items()) files.merge(secret_files(item, directory));
  for (const auto& [key, member] : settings.members()) files.merge(secret_files(member, directory));
  return files;
}

Json with_secrets_replaced(const Json& settings, const Json& schema,
                           const std::function<Json(const std::vector<std::string>&)>& replacement) {
  std::vector<std::string> keys;
  return replace_secrets(settings, schema, keys, replacement);
}

}  // namespace davit::config
