// Conversions between the ABI's types and the host's.
#pragma once

#include <davit/abi/controller.h>
#include <davit/abi/core.h>
#include <davit/abi/object.h>
#include <davit/error.hpp>
#include <davit/key.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace davit::json {
class Object;
}

namespace davit::bridge {

inline std::string_view view(davit_str text) noexcept {
  return {text.ptr, text.len};
}
inline std::string copy(davit_str text) {
  return std::string(view(text));
}
inline davit_str to_abi(std::string_view text) noexcept {
  return {text.data(), text.size()};
}

inline const davit_object* to_abi(const json::Object* object) noexcept {
  return reinterpret_cast<const davit_object*>(object);
}
inline const json::Object* from_abi(const davit_object* object) noexcept {
  return reinterpret_cast<const json::Object*>(object);
}

/// Dereferences a pointer that a plugin has passed. Throws `Code::Invalid` if it is null.
template <class Value>
Value& required(Value* pointer, std::string_view what) {
  if (!pointer) throw Error(Code::Invalid, concat(what, " is null"));
  return *pointer;
}

inline Key to_key(const davit_key* raw) {
  const davit_key& key = required(raw, "the key");
  return {copy(key.ns), copy(key.name), copy(key.part)};
}

/// Copies a struct that may be shorter or longer in the plugin's version of the ABI. The fields that the
/// plugin's version lacks are zero.
template <class Struct>
Struct read_sized(const Struct* source) {
  const std::size_t size = required(source, "a struct").struct_size;
  if (size < sizeof source->struct_size) throw Error(Code::Invalid, "struct_size is not set");
  Struct whole{};
  std::memcpy(&whole, source, std::min(size, sizeof whole));
  return whole;
}

/// Fills only as much of a plugin's struct as its `struct_size` covers.
template <class Struct>
void write_sized(Struct* target, Struct value) {
  value.struct_size = read_sized(target).struct_size;
  std::memcpy(target, &value, std::min<std::size_t>(value.struct_size, sizeof value));
}

}  // namespace davit::bridge
