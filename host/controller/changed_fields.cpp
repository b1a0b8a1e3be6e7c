#include "controller/changed_fields.hpp"

#include "json/shallow_json.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace davit::controller {
namespace {

using Node = json::ShallowJson::Node;

// These fields identify the object, or change with every write.
constexpr auto unreported_paths = std::to_array<std::string_view>(
    {"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.uid", "metadata.resourceVersion",
     "metadata.generation", "metadata.managedFields"});

bool is_plain_key(std::string_view key) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  return !key.empty() && key.find_first_not_of(plain) == std::string_view::npos;
}

// The key of a map can be any text, so it is quoted unless it cannot be misread.
void append_key(std::string& path, std::string_view key) {
  const std::string_view kept = truncate(key, ChangedFields::max_key_bytes);
  if (kept.size() == key.size() && is_plain_key(key)) {
    path.append(path.empty() ? "" : ".").append(key);
  } else {
    path += concat("[", escape_for_yaml(quote(kept)), kept.size() < key.size() ? "...]" : "]");
  }
}

/// The members of a JSON object, sorted so that a large map is compared in less than quadratic time.
class SortedMembers {
 public:
  explicit SortedMembers(const Node& node) {
    if (!node.is_object()) return;
    for (const Node* member = node.first; member; member = member->next) members_.push_back(member);
    std::ranges::sort(members_, {}, &Node::key);
  }

  [[nodiscard]] const std::vector<const Node*>& all() const noexcept { return members_; }
  const Node& operator[](std::string_view key) const {
    static const Node absent;
    const auto found = std::ranges::lower_bound(members_, key, {}, &Node::key);
    return found != members_.end() && (*found)->key == key ? **found : absent;
  }

 private:
  std::vector<const Node*> members_;
};

class FieldCollector {
 public:
  /// Adds the fields that differ. If `patch` is not null, only those that it names are compared.
  void compare(const Node* patch, const Node& before, const Node& after, std::size_t depth = 0) {
    if (before.text == after.text || std::ranges::count(unreported_paths, path_) > 0) return;
    const Node& shape = patch ? *patch : after;
    if (!shape.is_object() || !shape.first || depth == ChangedFields::max_depth) return add_path();

    const SortedMembers earlier(before);
    const SortedMembers later(after);
    for (const Node* member = shape.first; member; member = member->next) {
      // A strategic merge patch has directives such as `$patch` among its fields.
      if (patch && member->key.starts_with('$')) continue;
      // The API server stores a Secret's `stringData` in its `data`.
      const bool is_string_data =
          depth == 0 && member->key == "stringData" && after["kind"].text == R"("Secret")" && &after != patch;
      compare_member(is_string_data ? "data" : member->key, patch ? member : nullptr, earlier, later, depth);
    }
    if (patch) return;
    for (const Node* member : earlier.all()) {
      if (later[member->key].text.empty()) compare_member(member->key, nullptr, earlier, later, depth);
    }
  }

  ChangedFields take() { return std::move(fields_); }

 private:
  void compare_member(std::string_view key, const Node* patch, const SortedMembers& earlier,
                      const SortedMembers& later, std::size_t depth) {
    const std::size_t length = path_.size();
    append_key(path_, key);
    compare(patch, earlier[key], later[key], depth + 1);
    path_.resize(length);
  }

  void add_path() {
    if (!path_.empty() && ++fields_.count <= ChangedFields::most_paths) fields_.paths.push_back(path_);
  }

  std::string path_;
  ChangedFields fields_;
};

// Adds to `outline` the keys of a JSON Pointer, up to the first that may be an index into a list.
void add_pointer(Json& outline, std::string_view pointer) {
  Json* place = &outline;
  std::size_t depth = 0;
  for (const std::string_view step : split(pointer.substr(pointer.empty() ? 0 : 1), '/')) {
    const bool may_be_index = step == "-" || step.find_first_not_of("0123456789") == std::string_view::npos;
    if (may_be_index || depth++ == ChangedFields::max_depth) break;
    std::string key(step);
    boost::replace_all(key, "~1", "/");
    boost::replace_all(key, "~0", "~");
    place = &place->edit(key);
  }
}

// Returns a merge patch that names the same fields as a JSON Patch.
std::string outline_of(std::string_view json_patch) {
  const Json operations = Json::parse(json_patch);
  Json outline = Json::object();
  for (const Json& operation : operations.items()) {
    if (operation["op"] != "test") add_pointer(outline, operation["path"].as_string());
    if (operation["op"] == "move") add_pointer(outline, operation["from"].as_string());
  }
  return outline.dump();
}

ChangedFields compare_texts(std::string_view patch_text, const WriteTexts& write) {
  std::optional<json::ShallowJson> document;
  const Node* const patch =
      patch_text.empty() ? nullptr : &document.emplace(patch_text, ChangedFields::max_depth).root();
  FieldCollector collector;
  if (patch && write.before.empty()) {
    collector.compare(patch, Node(), *patch);
  } else {
    collector.compare(patch, json::ShallowJson(write.before, ChangedFields::max_depth).root(),
                      json::ShallowJson(write.after, ChangedFields::max_depth).root());
  }
  return collector.take();
}

}  // namespace

std::optional<ChangedFields> changed_fields(const WriteTexts& write) {
  using enum WriteTexts::Format;
  if (write.format == Whole && write.before.empty()) return std::nullopt;
  try {
    if (write.format == JsonPatch) return compare_texts(outline_of(write.body), write);
    return compare_texts(write.format == Partial ? write.body : "", write);
  } catch (const Error&) {
    // The body of an apply may be YAML.
    return std::nullopt;
  }
}

}  // namespace davit::controller
