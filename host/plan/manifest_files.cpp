#include "plan/manifest_files.hpp"

#include "config/yaml.hpp"
#include "config/yaml_input.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace davit::plan {
namespace {

struct Document {
  std::string_view text;
  std::size_t first_line = 1;
};

bool is_separator(std::string_view line) {
  if (!line.starts_with("---")) return false;
  const std::string_view rest = trim(line.substr(3));
  return rest.empty() || rest.starts_with('#');
}

// Each document is parsed alone, so that it can be JSON, and so that the YAML parser's limit of size applies
// to each and not to their sum. Files that were joined with `cat` have a byte order mark before each.
std::vector<Document> split_documents(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<Document> documents(1);
  std::size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    Document& last = documents.back();
    if (last.text.empty() && line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (is_separator(line)) {
      documents.emplace_back();
      continue;
    }
    if (last.text.empty()) last = {line, number};
    // The document grows to include this line and its line break.
    last.text = {last.text.begin(), std::min(line.end() + 1, text.end())};
  }
  return documents;
}

std::vector<Json> parse_document(const Document& document, std::string_view source) {
  // `prepare_yaml_input` may have ended the text with an empty comment.
  std::string_view json = trim(document.text);
  if (json.ends_with("\n#")) json.remove_suffix(1);
  try {
    if (json.starts_with('{')) return {Json::parse(json)};
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): YAML can start with a brace too.
  }
  try {
    return config::read_yaml(document.text, source);
  } catch (const Error&) {
    // The document is parsed again after blank lines, so that the error has the line number in the file.
    return config::read_yaml(std::string(document.first_line - 1, '\n').append(document.text), source);
  }
}

// Returns why a value cannot be a Kubernetes object, or an empty string.
std::string why_not_an_object(const Json& object) {
  if (!object.is_object()) return "expected a Kubernetes object, with an apiVersion and a kind";
  for (const std::string_view field : {"apiVersion", "kind"}) {
    if (object[field].as_string().empty()) return concat("the object has no ", field);
  }
  const Json& metadata = object["metadata"];
  const std::string_view kind = object["kind"].as_string();
  for (const std::string_view field : {"name", "generateName", "namespace"}) {
    if (!metadata[field].is_null() && !metadata[field].is_string())
      return concat("metadata.", field, " of the ", kind, " is not a string; quote it");
  }
  if (metadata["name"].as_string().empty() && metadata["generateName"].as_string().empty())
    return concat("the ", kind, " has no metadata.name");
  for (const std::string_view field : {"labels", "annotations"}) {
    if (!metadata[field].is_null() && !metadata[field].is_object())
      return concat("metadata.", field, " of the ", kind, " is not a map");
    for (const auto& [key, value] : metadata[field].members()) {
      if (!value.is_string() && !value.is_null())
        return concat("the value of ", quote(key), " in metadata.", field, " is not a string; quote it");
    }
  }
  return {};
}

void add_objects(Json value, const std::string& place, std::vector<Manifest>& manifests) {
  constexpr std::string_view suffix = "List";
  const std::string kind(value["kind"].as_string());
  if (kind.ends_with(suffix) && value.contains("items")) {
    if (!value["items"].is_array() && !value["items"].is_null())
      throw Error(Code::Invalid, concat(place, ": the items of the ", kind, " are not a list"));
    for (Json& item : value.edit("items").edit_items()) {
      // The API server leaves the kind out of the items of a PodList, for example.
      if (item.is_object() && !item.contains("kind") && !item.contains("apiVersion") && kind != suffix)
        item.set("apiVersion", value["apiVersion"]).set("kind", kind.substr(0, kind.size() - suffix.size()));
      add_objects(std::move(item), place, manifests);
    }
    return;
  }
  if (const std::string cause = why_not_an_object(value); !cause.empty())
    throw Error(Code::Invalid, concat(place, ": ", cause));
  manifests.push_back({std::move(value), place});
}

std::set<std::string> files_at(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    const std::filesystem::path extension = entry.path().extension();
    if ((extension == ".yaml" || extension == ".yml" || extension == ".json") && !entry.is_directory())
      files.insert(entry.path());
  }
  if (error) throw Error(Code::Invalid, concat("cannot read ", path, ": ", error.message()));
  return files;
}

std::vector<Manifest> read_one(const std::string& file) {
  constexpr std::string_view input = "standard input";
  try {
    if (file != "-") return parse_manifests(os::read_file(file, max_manifest_file_bytes), file);
    return parse_manifests(os::read_all(STDIN_FILENO, input, max_manifest_file_bytes), input);
  } catch (const Error& error) {
    throw Error(Code::Invalid, error.what());
  }
}

}  // namespace

std::vector<Manifest> parse_manifests(std::string_view bytes, std::string_view source) {
  const std::string text = config::prepare_yaml_input(bytes, source);
  std::vector<Manifest> manifests;
  for (const Document& document : split_documents(text)) {
    for (Json& value : parse_document(document, source))
      add_objects(std::move(value), concat(source, ":", document.first_line), manifests);
  }
  return manifests;
}

std::vector<Manifest> read_manifests(const std::vector<std::string>& paths) {
  std::vector<Manifest> manifests;
  for (const std::string& path : paths) {
    for (const std::string& file : path == "-" ? std::set{path} : files_at(path))
      std::ranges::move(read_one(file), std::back_inserter(manifests));
  }
  if (manifests.empty() && !paths.empty())
    throw Error(Code::Invalid, concat("there is no object in ", join(paths, ", ")));
  return manifests;
}

}  // namespace davit::plan
