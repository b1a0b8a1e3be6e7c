// Converts generated structs, and their lists and maps, to and from JSON.

#include <davit/text.hpp>
#include <davit/typed.hpp>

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
    Json written = write(item.value);
    if (!is_written(item, written)) continue;
    if (is_list) {
      json.push(std::move(written));
    } else {
      json.set(item.name, std::move(written));
    }
  }
  return json;
}

bool is_written(const Member& item, const Json& json) {
  return !json.is_null() || item.value.type == &TypeOf<Json>::type;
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

}  // namespace davit::detail
