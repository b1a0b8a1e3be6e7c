// Converts generated structs, and their lists and maps, to and from JSON.

#include <davit/text.hpp>
#include <davit/typed.hpp>

#include <algorithm>

namespace davit::detail {
namespace {

using Shape = Type::Shape;

// A step of the path to the value that is being read. The path is put together only for an error.
struct Step {
  const Step* parent = nullptr;
  std::string_view name;
  std::size_t index = 0;
  bool is_item = false;

  [[nodiscard]] std::string path() const {
    const std::string above = parent ? parent->path() : "";
    if (is_item) return concat(above, "[", index, "]");
    return concat(above, above.empty() ? "" : ".", name);
  }

  void expect(bool fits, std::string_view type) const {
    if (!fits) throw Error(Code::Invalid, concat(parent ? path() : "the value", ": must be ", type));
  }
};

void read_at(const Step& step, Ref value, const Json& json);

void read_list(const Step& step, Ref list, const Json& json) {
  step.expect(json.is_array(), "a list");
  list.type->reset(list.address, json.size());
  const Members items(list);
  for (std::size_t i = 0; i < items.all.size(); ++i)
    read_at({.parent = &step, .index = i, .is_item = true}, items.all[i].value, json.item(i));
}

Json unnamed_fields_of(Json object, Ref value, const Members& members) {
  for (const Member& member : members.all) {
    if ((member.flags & unnamed_fields) == 0) object.erase(member.name);
  }
  if (value.type->kind) {
    object.erase("apiVersion");
    object.erase("kind");
  }
  return object.empty() ? Json() : object;
}

void read_object(const Step& step, Ref value, const Json& json) {
  step.expect(json.is_object(), "a mapping");
  if (value.type->shape == Shape::Map) {
    for (const Json::Member& item : json.members()) value.type->add(value.address, item.key);
  }
  const Members members(value);
  if (members.presence) members.presence->is_present = true;
  for (const Member& member : members.all) {
    if ((member.flags & unnamed_fields) != 0) {
      read_at(step, member.value, unnamed_fields_of(json, value, members));
    } else if (members.presence == nullptr || json.contains(member.name)) {
      read_at({.parent = &step, .name = member.name}, member.value, json[member.name]);
    }
  }
}

void read_at(const Step& step, Ref value, const Json& json) {
  if (json.is_null()) {
    if (value.type->shape == Shape::Struct) Members(value).presence->is_present = false;
  } else if (value.type->shape == Shape::Scalar) {
    step.expect(value.type->read(value.address, json), value.type->expected);
  } else if (value.type->shape == Shape::List) {
    read_list(step, value, json);
  } else {
    read_object(step, value, json);
  }
}

Json write_struct(Ref value) {
  const Members members(value);
  std::vector<Json::Member> fields;
  std::vector<Json::Member> required_but_empty;
  for (const Member& member : members.all) {
    Json field = write(member.value);
    const Shape shape = member.value.type->shape;
    if ((member.flags & unnamed_fields) != 0) {
      fields.insert(fields.begin(), field.members().begin(), field.members().end());
    } else if ((shape == Shape::List || shape == Shape::Map) && field.empty()) {
      if ((member.flags & sent_when_empty) != 0)
        required_but_empty.emplace_back(member.name, std::move(field));
    } else if (!field.is_null()) {
      fields.emplace_back(member.name, std::move(field));
    }
  }
  if (fields.empty() && !members.presence->is_present) return nullptr;
  fields.insert(fields.end(), required_but_empty.begin(), required_but_empty.end());
  if (const Kind* const kind = value.type->kind) {
    fields.emplace_back("apiVersion", kind->api_version);
    fields.emplace_back("kind", kind->name);
  }
  return Json::object(std::move(fields));
}

// Returns the index of the item of `before` that became the item `index` of `after`, or its size for a new
// item.
std::size_t origin_of(const Json& before, const Json& after, std::size_t index) {
  const Json& item = after.item(index);
  if (before.item(index) == item) return index;
  const auto position = [&](const auto& matches) {
    return static_cast<std::size_t>(std::ranges::find_if(before.items(), matches) - before.items().begin());
  };
  const std::size_t equal = position([&](const Json& other) { return other == item; });
  if (equal < before.size()) return equal;
  for (const char* const key : {"name", "type"}) {
    const auto has_same_key = [&](const Json& other) { return other[key] == item[key]; };
    if (!item.contains(key)) continue;
    return index < before.size() && has_same_key(before.item(index)) ? index : position(has_same_key);
  }
  return before.size() == after.size() ? index : before.size();
}

}  // namespace

Members::Members(Ref whole) {
  whole.type->list(whole.address, *this);
}

Members::~Members() = default;

void Members::add(const char* name, const void* address, const Type& type, int flags) {
  all.push_back({name, {const_cast<void*>(address), &type}, flags});
}

void Members::add_entry(const std::string& key, const void* address, const Type& type) {
  all.push_back({key, {const_cast<void*>(address), &type}});
}

void Members::add_items(const void* first, std::size_t count, std::size_t item_size, const Type& type) {
  for (std::size_t i = 0; i < count; ++i) add("", static_cast<const char*>(first) + (i * item_size), type, 0);
}

Json write(Ref value) {
  if (value.type->shape == Shape::Scalar) return value.type->write(value.address);
  if (value.type->shape == Shape::Struct) return write_struct(value);
  const Members items(value);
  const bool is_list = value.type->shape == Shape::List;
  Json json = is_list ? Json::array() : Json::object();
  for (const Member& item : items.all) {
    if (is_list) {
      json.push(write(item.value));
    } else {
      json.set(item.name, write(item.value));
    }
  }
  return json;
}

void read(Ref value, const Json& json) {
  read_at({}, value, json);
}

bool try_read(Ref value, const Json& json) {
  try {
    read(value, json);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Json with_edits(const Json& original, const Json& before, const Json& after) {
  if (before == after) return original;
  if (original.is_object() && after.is_object()) {
    Json edited = original;
    for (const Json::Member& field : before.members()) {
      if (!after.contains(field.key)) edited.erase(field.key);
    }
    for (const auto& [key, value] : after.members()) {
      if (before[key] != value) edited.set(key, with_edits(original[key], before[key], value));
    }
    return edited;
  }
  if (!original.is_array() || !after.is_array()) return after;
  Json edited = Json::array();
  for (std::size_t i = 0; i < after.size(); ++i) {
    const std::size_t origin = origin_of(before, after, i);
    edited.push(with_edits(original.item(origin), before.item(origin), after.item(i)));
  }
  return edited;
}

}  // namespace davit::detail
