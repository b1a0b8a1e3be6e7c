/// Conversions between `Json` and the structs that `davit gen` writes.
///
/// A struct is a view of an object, and does not know fields that were added after it was generated. So never
/// write one back whole with `Request::update` or `Context::save`. Apply it, or use `edit_as`.
#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/values.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace davit {

namespace k8s::inline core_v1 {
struct PodSpec;
}

namespace detail {

// A plugin uses hundreds of structs. To keep it quick to compile, templates only describe each type, and the
// functions that convert values are compiled once.

/// The last member of each struct. It is true for `= {}`, and false for a struct that was left out.
struct Presence {
  bool is_present = true;
};

template <class T>
concept Struct = std::same_as<decltype(T::presence_), Presence>;

struct Type;

/// A value of any generated type. The functions that only read do not write through `address`.
struct Ref {
  void* address;
  const Type* type;
};

enum MemberFlags : std::uint8_t {
  /// A list or map that the schema requires is sent even if it is empty.
  sent_when_empty = 1,
  /// Server-side apply replaces the member as a whole.
  atomic = 2,
  /// The member holds all the fields that have no member of their own.
  unnamed_fields = 4,
};

struct Member {
  std::string_view name;
  Ref value;
  int flags;
};

class Members;

struct Type {
  enum class Shape : std::uint8_t { Scalar, Struct, List, Map };

  Shape shape = Shape::Scalar;
  /// For a scalar. `write` returns null if it is unset, and `read` returns false if the JSON does not fit.
  Json (*write)(const void*) = nullptr;
  bool (*read)(void*, const Json&) = nullptr;
  const char* expected = nullptr;
  /// For the other shapes. Lists the members of a struct, or the items of a list or map.
  void (*list)(void*, Members&) = nullptr;
  /// For a list, replaces it with that many items.
  void (*reset)(void*, std::size_t) = nullptr;
  /// For a map, adds an item.
  void (*add)(void*, const std::string&) = nullptr;
  /// For the struct of a kind.
  const Kind* kind = nullptr;
};

/// `TypeOf<T>::type` describes `T`. The descriptions of scalars are compiled with the SDK.
template <class T>
struct TypeOf {
  static_assert(CanBeUnset<T> || std::same_as<T, std::string> || std::same_as<T, Json>,
                "this is neither a generated struct nor the type of a member of one");
  static const Type type;
};

template <>
const Type TypeOf<std::string>::type;
template <>
const Type TypeOf<String>::type;
template <>
const Type TypeOf<Bytes>::type;
template <>
const Type TypeOf<EnumValue>::type;
template <>
const Type TypeOf<IntOrString>::type;
template <>
const Type TypeOf<MicroTime>::type;
template <>
const Type TypeOf<Value<bool>>::type;
template <>
const Type TypeOf<Value<std::int32_t>>::type;
template <>
const Type TypeOf<Value<std::int64_t>>::type;
template <>
const Type TypeOf<Value<double>>::type;
template <>
const Type TypeOf<Value<Quantity>>::type;
template <>
const Type TypeOf<Value<Time>>::type;
template <>
const Type TypeOf<Value<std::chrono::nanoseconds>>::type;
template <>
const Type TypeOf<Json>::type;

template <Literal... Choices>
struct TypeOf<Enum<Choices...>> : TypeOf<EnumValue> {};

template <class T>
Ref ref_of(const T& value) {
  return {const_cast<T*>(&value), &TypeOf<T>::type};
}

class Members {
 public:
  /// Lists the members or items of `whole`.
  explicit Members(Ref whole);
  ~Members();
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  template <class T>
  [[gnu::always_inline]] void operator()(const char* name, const T& value, int flags = 0) {
    add(name, &value, TypeOf<T>::type, flags);
  }
  void add(const char* name, const void* address, const Type& type, int flags);
  void add_entry(const std::string& key, const void* address, const Type& type);
  void add_items(const void* first, std::size_t count, std::size_t item_size, const Type& type);

  std::vector<Member> all;
  /// This is null for a list or a map.
  Presence* presence = nullptr;
};

template <class T>
concept KindStruct = Struct<T> && std::same_as<decltype(T::kind), const Kind>;

template <class T>
inline constexpr const Kind* kind_of = nullptr;
template <KindStruct T>
inline constexpr const Kind* kind_of<T> = &T::kind;

template <class T>
void list_members_of(void* address, Members& members) {
  members.presence = &static_cast<T*>(address)->presence_;
  static_cast<T*>(address)->list_members(members);
}

#ifdef DAVIT_POD_SPEC_IS_LINKED
extern template void list_members_of<k8s::PodSpec>(void*, Members&);
#endif

template <Struct T>
struct TypeOf<T> {
  static constexpr Type type{.shape = Type::Shape::Struct, .list = list_members_of<T>, .kind = kind_of<T>};
};

template <class T>
struct TypeOf<std::vector<T>> {
  static void list(void* address, Members& items) {
    const auto& all = *static_cast<std::vector<T>*>(address);
    items.add_items(all.data(), all.size(), sizeof(T), TypeOf<T>::type);
  }
  static void reset(void* address, std::size_t size) {
    std::vector<T>(size).swap(*static_cast<std::vector<T>*>(address));
  }
  static constexpr Type type{.shape = Type::Shape::List, .list = list, .reset = reset};
};

template <class T>
struct TypeOf<Map<T>> {
  static void list(void* address, Members& items) {
    for (const auto& [key, item] : *static_cast<Map<T>*>(address))
      items.add_entry(key, &item, TypeOf<T>::type);
  }
  static void add(void* address, const std::string& key) { (*static_cast<Map<T>*>(address))[key]; }
  static constexpr Type type{.shape = Type::Shape::Map, .list = list, .add = add};
};

Json write(Ref value);
/// Returns whether an item of a list or map is written. An unset one is not, because the API server would
/// store its null as a zero value, such as a NetworkPolicy rule that allows everything.
bool is_written(const Member& item, const Json& json);
void read(Ref value, const Json& json);
/// Returns false where `read` would throw.
bool try_read(Ref value, const Json& json);

/// Returns `original` with the changes that turned `before` into `after`. Both are views of it that may lack
/// some of its fields, and those fields are kept.
Json with_edits(const Json& original, const Json& before, const Json& after);

template <class T>
inline constexpr bool is_collection = false;
template <class T>
inline constexpr bool is_collection<std::vector<T>> = true;
template <class T>
inline constexpr bool is_collection<Map<T>> = true;

struct Unset {
  template <class T>
    requires(Struct<T> || CanBeUnset<T> || is_collection<T>)
  operator T() const {  // NOLINT(google-explicit-constructor): it must convert to the type of any member.
    if constexpr (Struct<T>) {
      return {.presence_ = {false}};
    } else {
      return {};
    }
  }
};

/// A struct is set if it was given, even as `{}`, or if any of its members is set.
template <class T>
bool is_set(const T& value) {
  return value.presence_.is_present || !write(ref_of(value)).is_null();
}

template <Struct T>
bool operator==(const T& a, const T& b) {
  return write(ref_of(a)) == write(ref_of(b));
}

}  // namespace detail

/// Unsets a member, as in `.livenessProbe = wanted ? probe : unset`. For a struct, `{}` is not the same: it
/// is present and empty, as `.emptyDir = {}` must be.
inline constexpr detail::Unset unset;

/// Returns a generated struct or any of its members as JSON, without the members that are unset. The result
/// is null if `value` itself is unset.
template <class T>
Json to_json(const T& value) {
  return detail::write(detail::ref_of(value));
}

/// Reads a generated struct or any of its members, and ignores fields that it does not know. Throws
/// `Code::Invalid` for a field of another type, and names that field but never quotes its value.
template <class T>
T from_json(const Json& json) {
  T value;
  detail::read(detail::ref_of(value), json);
  return value;
}

/// Calls `edit` with `object` as a `T`, and makes the same changes to `object`. The fields that `T` does not
/// know are kept.
///
///     edit_as<Pod>(pod, [](Pod& typed) { typed.spec.runtimeClassName = "gvisor"; });
template <class T, class Edit>
void edit_as(Json& object, const Edit& edit) {
  T value = from_json<T>(object);
  const Json before = to_json(value);
  edit(value);
  object = detail::with_edits(object, before, to_json(value));
}

}  // namespace davit
