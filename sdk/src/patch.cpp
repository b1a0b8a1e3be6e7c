#include <davit/patch.hpp>

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>
#include <utility>
#include <variant>

namespace davit {
namespace {

using Path = std::vector<std::string>;

/// Where a value is in a document. It becomes text only for the few values that differ.
struct Location {
  /// This is null for the whole document.
  const Location* parent = nullptr;
  std::variant<std::string_view, std::size_t> step;

  void append_pointer(std::string& path) const {
    if (!parent) return;
    parent->append_pointer(path);
    path += '/';
    if (const auto* index = std::get_if<std::size_t>(&step)) {
      path += std::to_string(*index);
      return;
    }
    for (const char c : std::get<std::string_view>(step)) {
      if (c == '~' || c == '/') {
        path += c == '~' ? "~0" : "~1";
      } else {
        path += c;
      }
    }
  }
};

Json patch_operation(std::string_view op, const Location& at, const Json* value = nullptr) {
  std::string path;
  at.append_pointer(path);
  Json operation;
  operation.set("op", op).set("path", std::move(path));
  if (value) operation.set("value", *value);
  return operation;
}

void diff(const Json& from, const Json& to, const Location& at, Json::Array& patch);

void diff_objects(std::span<const Json::Member> from, std::span<const Json::Member> to, const Location& at,
                  Json::Array& patch) {
  // An object's removals come before its other operations.
  auto removals_end = std::ssize(patch);
  auto old = from.begin();
  const auto remove_old = [&] {
    patch.insert(patch.begin() + removals_end++, patch_operation("remove", {&at, old++->key}));
  };
  for (const auto& [key, value] : to) {
    int order = 1;
    while (old != from.end() && (order = old->key.compare(key)) < 0) remove_old();
    const Json* const before = order == 0 ? &old++->value : nullptr;
    // The API server may store as absent a field that it showed as null, and only "add" works in both cases.
    if (!before || (before->is_null() && !value.is_null())) {
      patch.push_back(patch_operation("add", {&at, key}, &value));
    } else {
      diff(*before, value, {&at, key}, patch);
    }
  }
  while (old != from.end()) remove_old();
}

// Most lists in Kubernetes identify their items by name.
bool is_same_item(const Json& a, const Json& b) {
  const Json& name = a["name"];
  return name.is_string() ? name == b["name"] : a == b;
}

bool has_only_grown(std::span<const Json> from, std::span<const Json> to) {
  if (from.size() >= to.size()) return false;
  auto kept = from.begin();
  for (const Json& item : to) {
    if (kept != from.end() && is_same_item(*kept, item)) ++kept;
  }
  return kept == from.end();
}

void diff_grown_array(std::span<const Json> from, std::span<const Json> to, const Location& at,
                      Json::Array& patch) {
  auto kept = from.begin();
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (kept != from.end() && is_same_item(*kept, to[i])) {
      diff(*kept++, to[i], {&at, i}, patch);
    } else {
      patch.push_back(patch_operation("add", {&at, i}, &to[i]));
    }
  }
}

void diff_arrays(std::span<const Json> from, std::span<const Json> to, const Location& at,
                 Json::Array& patch) {
  if (has_only_grown(from, to)) return diff_grown_array(from, to, at, patch);
  // Setting the common tail aside makes an insertion or a removal one operation.
  while (from.size() != to.size() && !from.empty() && !to.empty() && from.back() == to.back()) {
    from = from.first(from.size() - 1);
    to = to.first(to.size() - 1);
  }
  const std::size_t shared = std::min(from.size(), to.size());
  for (std::size_t i = 0; i < shared; ++i) diff(from[i], to[i], {&at, i}, patch);
  for (std::size_t i = from.size(); i-- > shared;) patch.push_back(patch_operation("remove", {&at, i}));
  for (std::size_t i = shared; i < to.size(); ++i) patch.push_back(patch_operation("add", {&at, i}, &to[i]));
}

void diff(const Json& from, const Json& to, const Location& at, Json::Array& patch) {
  if (from.is_object() && to.is_object()) {
    diff_objects(from.members(), to.members(), at, patch);
  } else if (from.is_array() && to.is_array()) {
    diff_arrays(from.items(), to.items(), at, patch);
  } else if (from != to) {
    patch.push_back(patch_operation("replace", at, &to));
  }
}

[[noreturn]] void refuse_patch(const std::string& cause) {
  throw Error(Code::Invalid, cause);
}

Path read_pointer(const Json& pointer) {
  const std::string_view text = pointer.as_string();
  if (!pointer.is_string() || (!text.empty() && text[0] != '/'))
    refuse_patch("a path must be empty or start with \"/\"");
  Path path;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '/') {
      path.emplace_back();
    } else if (text[at] != '~') {
      path.back() += text[at];
    } else if (const auto escape = text.substr(at++, 2); escape == "~0" || escape == "~1") {
      path.back() += escape == "~0" ? '~' : '/';
    } else {
      refuse_patch("in a path, \"~\" must be followed by 0 or 1");
    }
  }
  return path;
}

std::ptrdiff_t read_index(std::string_view token, std::size_t end) {
  std::size_t index = 0;
  const auto read = std::from_chars(token.begin(), token.end(), index);
  const bool canonical =
      read.ec == std::errc() && read.ptr == token.end() && (token == "0" || token[0] != '0');
  if (!canonical || index >= end) refuse_patch(concat("the array has no index ", quote(truncate(token, 64))));
  return static_cast<std::ptrdiff_t>(index);
}

Json& find(Json& root, std::span<const std::string> path) {
  Json* at = &root;
  for (const std::string& token : path) {
    if (at->is_array()) {
      at = &*(at->edit_items().begin() + read_index(token, at->size()));
    } else if (at->contains(token)) {
      at = &at->edit(token);
    } else {
      refuse_patch(concat("there is no member ", quote(truncate(token, 64))));
    }
  }
  return *at;
}

Json& parent_of(Json& root, const Path& path) {
  return find(root, std::span(path).first(path.size() - 1));
}

struct Extent {
  std::size_t depth = 0;
  std::size_t bytes = sizeof(Json);
};

Extent extent_of(const Json& value) {
  Extent extent{.bytes = sizeof(Json) + value.as_string().size()};
  const auto include = [&](const Json& child, std::size_t key_size) {
    const Extent inner = extent_of(child);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.bytes += inner.bytes + key_size;
  };
  for (const Json& item : value.items()) include(item, 0);
  for (const auto& [key, member] : value.members()) include(member, key.size());
  return extent;
}

class Patcher {
 public:
  explicit Patcher(Json& root) : root_(root) {}

  void apply(const Json& operation) {
    const Json& op = operation["op"];
    const Path path = read_pointer(operation["path"]);
    const auto value = [&]() -> const Json& {
      if (!operation.contains("value")) refuse_patch("it has no value");
      return operation["value"];
    };
    if (op == "add") {
      add(path, value());
    } else if (op == "remove") {
      remove(path);
    } else if (op == "replace") {
      admit(path, value());
      find(root_, path) = value();
    } else if (op == "copy") {
      add(path, find(root_, read_pointer(operation["from"])));
    } else if (op == "move") {
      move(read_pointer(operation["from"]), path);
    } else if (op == "test") {
      if (find(root_, path) != value()) refuse_patch("the value differs");
    } else {
      refuse_patch("the op is not add, remove, replace, copy, move or test");
    }
  }

 private:
  // Limits the result's size and depth, since a short patch that copies a value into itself can double them
  // with each operation.
  void admit(const Path& path, const Json& value) {
    constexpr std::size_t most_bytes = std::size_t{64} << 20U;
    const Extent extent = extent_of(value);
    if (path.size() + extent.depth > Json::max_depth) {
      refuse_patch(concat("the result is nested deeper than ", Json::max_depth, " levels"));
    }
    added_bytes_ += extent.bytes;
    if (added_bytes_ > most_bytes)
      refuse_patch(concat("the patch adds more than ", most_bytes >> 20U, " MiB"));
  }

  void add(const Path& path, Json value) {
    admit(path, value);
    if (path.empty()) {
      root_ = std::move(value);
    } else if (Json& parent = parent_of(root_, path); parent.is_object()) {
      parent.set(path.back(), std::move(value));
    } else if (parent.is_array()) {
      Json::Array& items = parent.edit_items();
      const auto place =
          path.back() == "-" ? items.end() : items.begin() + read_index(path.back(), items.size() + 1);
      items.insert(place, std::move(value));
    } else {
      refuse_patch("the parent is no object or array");
    }
  }

  Json remove(const Path& path) {
    Json value = std::exchange(find(root_, path), nullptr);
    if (path.empty()) return value;
    if (Json& parent = parent_of(root_, path); parent.is_array()) {
      Json::Array& items = parent.edit_items();
      items.erase(items.begin() + read_index(path.back(), items.size()));
    } else {
      parent.erase(path.back());
    }
    return value;
  }

  void move(const Path& from, const Path& to) {
    if (from.size() < to.size() && std::equal(from.begin(), from.end(), to.begin())) {
      refuse_patch("a value cannot move into itself");
    }
    add(to, remove(from));
  }

  Json& root_;
  std::size_t added_bytes_ = 0;
};

}  // namespace

Json merge_diff(const Json& from, const Json& to) {
  Json patch = Json::object();
  for (const auto& [key, value] : from.members()) {
    if (!value.is_null() && to[key].is_null()) patch.set(key, nullptr);
  }
  for (const auto& [key, value] : to.members()) {
    const Json& old = from[key];
    if (value.is_object()) {
      Json inner = merge_diff(old, value);
      if (!inner.empty() || !old.is_object()) patch.set(key, std::move(inner));
    } else if (!value.is_null() && value != old) {
      patch.set(key, value);
    }
  }
  return patch;
}

Json apply_merge_patch(Json target, const Json& patch) {
  if (!patch.is_object()) return patch;
  if (!target.is_object()) target = Json::object();
  for (const auto& [key, value] : patch.members()) {
    if (value.is_null()) {
      target.erase(key);
    } else {
      Json& member = target.edit(key);
      member = apply_merge_patch(std::move(member), value);
    }
  }
  return target;
}

Json json_diff(const Json& from, const Json& to) {
  Json::Array patch;
  diff(from, to, {}, patch);
  return Json::array(std::move(patch));
}

Json apply_json_patch(Json target, const Json& patch) {
  if (!patch.is_array()) refuse_patch("a JSON Patch must be an array");
  Patcher patcher(target);
  for (std::size_t i = 0; i < patch.size(); ++i) {
    const Json& operation = patch.item(i);
    try {
      patcher.apply(operation);
    } catch (const Error& error) {
      throw error.within(concat("JSON Patch operation ", i, " (",
                                quote(truncate(operation["op"].as_string(), 16)), " at ",
                                quote(truncate(operation["path"].as_string(), 200)), ")"));
    }
  }
  return target;
}

}  // namespace davit
