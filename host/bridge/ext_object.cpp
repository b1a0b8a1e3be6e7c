#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "json/object.hpp"

#include <utility>

namespace davit::bridge {
namespace {

using Field = json::Object::Field;

static_assert(static_cast<davit_field>(Field::Text) == DAVIT_FIELD_JSON &&
              static_cast<davit_field>(Field::Version) == DAVIT_FIELD_RESOURCE_VERSION &&
              static_cast<davit_field>(Field::OwnerUid) == DAVIT_FIELD_OWNER_UID);

void retain(const davit_object* object) noexcept {
  intrusive_ptr_add_ref(from_abi(object));
}

void release(const davit_object* object) noexcept {
  if (object) intrusive_ptr_release(from_abi(object));
}

davit_str field(const davit_object* object, davit_field which) noexcept {
  if (which < 0 || std::cmp_greater_equal(which, json::Object::field_count)) return {};
  return to_abi(from_abi(object)->field(static_cast<Field>(which)));
}

std::int64_t generation(const davit_object* object) noexcept {
  return from_abi(object)->generation();
}

std::uint32_t label(const davit_object* object, davit_str key, davit_str* value) noexcept {
  const auto found = from_abi(object)->label(view(key));
  if (found && value) *value = to_abi(*found);
  return found.has_value();
}

}  // namespace

constinit const davit_object_ext object_table{
    sizeof(davit_object_ext), retain, release, field, generation, label};

}  // namespace davit::bridge
