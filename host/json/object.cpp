#include "json/object.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>
#include <span>

namespace davit::json {
namespace {

using Node = ShallowJson::Node;
using Path = std::span<const std::string>;

// The deepest field that identifies an object is four levels down, in metadata.ownerReferences[i].uid.
constexpr std::size_t identity_levels = 4;

void expect(const Node& node, bool has_type, std::string_view type) {
  if (!has_type && !node.is_null()) throw Error(Code::Invalid, concat(quote(node.key), " is not ", type));
}

void write_key(std::string& out, std::string_view key) {
  if (out.back() != '{') out += ',';
  append_quoted(out, key);
  out += ':';
}

void write_whole(std::string& out, const Node& member) {
  write_key(out, member.key);
  out += member.text;
}

// Writes the parts of `member` that `paths` select. Each path is relative to the object that contains
// `member`.
void write_kept(std::string& out, const Node& member, std::span<const Path> paths) {
  std::vector<Path> inner;
  for (const Path path : paths) {
    if (path.front() == member.key) inner.push_back(path.subspan(1));
  }
  if (inner.empty()) return;
  if (std::ranges::any_of(inner, &Path::empty)) return write_whole(out, member);

  const auto write_part = [&](const Node& value) {
    if (!value.is_object()) {
      out += value.text;
      return;
    }
    out += '{';
    for (const Node* child = value.first; child; child = child->next) write_kept(out, *child, inner);
    out += '}';
  };
  write_key(out, member.key);
  if (!member.is_array()) return write_part(member);
  out += '[';
  for (const Node* item = member.first; item; item = item->next) {
    write_part(*item);
    if (item->next) out += ',';
  }
  out += ']';
}

void write_metadata(std::string& out, const Node& metadata) {
  write_key(out, "metadata");
  out += '{';
  for (const Node* member = metadata.first; member; member = member->next) {
    if (member->key != "managedFields") write_whole(out, *member);
  }
  out += '}';
}

}  // namespace

std::size_t Transform::levels() const {
  std::size_t deepest = identity_levels;
  if (keep) {
    // Each step of a path except the last may enter a list and then one of its items, which is two levels.
    for (const auto& path : *keep) deepest = std::max(deepest, 2 * path.size() - 1);
  }
  return deepest;
}

ObjectPtr Object::read(std::string_view text, const Transform& transform) {
  return read(ShallowJson(text, transform.levels()).root(), transform);
}

ObjectPtr Object::read(const Node& node, const Transform& transform) {
  if (!node.is_object()) throw Error(Code::Invalid, "expected a JSON object");
  const Node& metadata = node["metadata"];
  expect(metadata, metadata.is_object(), "an object");
  const std::string api_version =
      transform.api_version.empty() ? node["apiVersion"].as_string() : transform.api_version;
  const std::string kind = transform.kind.empty() ? node["kind"].as_string() : transform.kind;

  const boost::intrusive_ptr<Object> object(new Object);
  std::string& out = object->data_;
  out.reserve(node.text.size() + 512);
  append_quoted(out.append(R"({"apiVersion":)"), api_version);
  append_quoted(out.append(R"(,"kind":)"), kind);
  write_metadata(out, metadata);
  std::vector<Path> paths;
  if (transform.keep) paths.assign(transform.keep->begin(), transform.keep->end());
  for (const Node* member = node.first; member; member = member->next) {
    if (member->key == "apiVersion" || member->key == "kind" || member->key == "metadata") continue;
    if (transform.keep) {
      write_kept(out, *member, paths);
    } else {
      write_whole(out, *member);
    }
  }
  out += '}';

  object->fields_.front().length = static_cast<std::uint32_t>(out.size());
  object->set(Field::ApiVersion, api_version);
  object->set(Field::Kind, kind);
  object->identify(metadata);
  out.shrink_to_fit();
  return object;
}

void Object::identify(const Node& metadata) {
  set(Field::Namespace, metadata["namespace"].as_string());
  set(Field::Name, metadata["name"].as_string());
  set(Field::Uid, metadata["uid"].as_string());
  set(Field::Version, metadata["resourceVersion"].as_string());
  set(Field::DeletionTimestamp, metadata["deletionTimestamp"].as_string());
  const std::string_view generation = metadata["generation"].text;
  std::from_chars(generation.begin(), generation.end(), generation_);

  const Node& labels = metadata["labels"];
  expect(labels, labels.is_object(), "an object");
  std::size_t label_count = 0;
  for (const Node* label = labels.first; label; label = label->next) ++label_count;
  labels_.reserve(label_count);
  for (const Node* label = labels.first; label; label = label->next) {
    const Span key = intern(label->key);
    labels_.emplace_back(key, intern(label->as_string()));
  }

  const Node& owners = metadata["ownerReferences"];
  expect(owners, owners.is_array(), "a list");
  for (const Node* owner = owners.first; owner; owner = owner->next) {
    if ((*owner)["controller"].text != "true") continue;
    set(Field::OwnerApiVersion, (*owner)["apiVersion"].as_string());
    set(Field::OwnerKind, (*owner)["kind"].as_string());
    set(Field::OwnerName, (*owner)["name"].as_string());
    set(Field::OwnerUid, (*owner)["uid"].as_string());
    break;
  }
}

// A string with no escapes is already in the metadata, at the start of the JSON text. Only that start is
// searched, so that huge annotations do not make each search slow.
Object::Span Object::intern(std::string_view text) {
  constexpr std::size_t searched_bytes = 2048;
  std::size_t offset = std::string_view(data_).substr(0, searched_bytes).find(text);
  if (offset == std::string_view::npos) {
    offset = data_.size();
    data_ += text;
  }
  return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(text.size())};
}

std::optional<std::string_view> Object::label(std::string_view key) const noexcept {
  for (const auto& [name, value] : labels_) {
    if (at(name) == key) return at(value);
  }
  return std::nullopt;
}

}  // namespace davit::json
