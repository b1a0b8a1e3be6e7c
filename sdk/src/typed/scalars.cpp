// How each scalar member of a generated struct is read from JSON and written to it.

#include <davit/base64.hpp>
#include <davit/typed.hpp>

#include <cmath>

namespace davit::detail {
namespace {

// Each `assign` returns false or throws `Error` if the JSON does not fit.

template <class Text>
bool assign_text(Text& value, const Json& json) {
  value = Text(json.as_string());
  return json.is_string();
}

bool assign_bytes(Bytes& value, const Json& json) {
  value = decode_base64(json.as_string());
  return json.is_string();
}

bool assign_bool(Value<bool>& value, const Json& json) {
  value = json.as_bool();
  return json.is_bool();
}

// The API server takes 3.0 for an integer too.
template <class Number>
bool assign_integer(Value<Number>& value, const Json& json) {
  constexpr double largest_exact = 0x1p53;
  const double real = json.as_double();
  if (!json.is_int() && (!json.is_number() || std::trunc(real) != real || std::abs(real) > largest_exact))
    return false;
  value = json.is_int() ? json.as_int() : static_cast<std::int64_t>(real);
  return true;
}

bool assign_double(Value<double>& value, const Json& json) {
  value = json.as_double();
  return json.is_number();
}

bool assign_int_or_string(IntOrString& value, const Json& json) {
  return json.is_string() ? assign_text(value.text, json) : assign_integer(value.number, json);
}

bool assign_quantity(Value<Quantity>& value, const Json& json) {
  value = Quantity::from_json(json);
  return true;
}

template <class Stamp>
bool assign_time(Stamp& value, const Json& json) {
  value = parse_time(json.as_string());
  return true;
}

bool assign_duration(Value<std::chrono::nanoseconds>& value, const Json& json) {
  value = parse_duration(json.as_string());
  return true;
}

bool assign_json(Json& value, const Json& json) {
  value = json;
  return true;
}

template <class Text>
Json text_to_json(const Text& value) {
  return std::string_view(value);
}

template <class T>
Json plain_to_json(const Value<T>& value) {
  return *value;
}

Json bytes_to_json(const Bytes& value) {
  return encode_base64(value);
}

Json int_or_string_to_json(const IntOrString& value) {
  return value.text.has_value() ? text_to_json(value.text) : plain_to_json(value.number);
}

Json quantity_to_json(const Value<Quantity>& value) {
  return value->to_string();
}

Json time_to_json(const Value<Time>& value) {
  const bool is_whole = std::chrono::floor<std::chrono::seconds>(*value) == *value;
  return is_whole ? format_time(value) : format_micro_time(value);
}

Json micro_time_to_json(const MicroTime& value) {
  return format_micro_time(value);
}

Json duration_to_json(const Value<std::chrono::nanoseconds>& value) {
  return format_duration(value);
}

Json json_to_json(const Json& value) {
  return value;
}

// `expected` must be the same in every call for one type.
template <auto Write, auto Assign, class T>
Ref scalar(const T& value, const char* expected) {
  static const Type type{.write =
                             [](const void* address) {
                               const T& typed = *static_cast<const T*>(address);
                               return has_value(typed) ? Write(typed) : Json();
                             },
                         .read =
                             [](void* address, const Json& json) {
                               try {
                                 return Assign(*static_cast<T*>(address), json);
                               } catch (const Error&) {
                                 // The parser's message may quote the value, which may be a secret.
                                 return false;
                               }
                             },
                         .expected = expected};
  return {const_cast<T*>(&value), &type};
}

}  // namespace

Ref ref_of(const std::string& value) {
  return scalar<text_to_json<std::string>, assign_text<std::string>>(value, "a string");
}

Ref ref_of(const String& value) {
  return scalar<text_to_json<String>, assign_text<String>>(value, "a string");
}

Ref ref_of(const Bytes& value) {
  return scalar<bytes_to_json, assign_bytes>(value, "base64");
}

Ref ref_of(const EnumValue& value) {
  return scalar<text_to_json<EnumValue>, assign_text<EnumValue>>(value, "one of the strings of its enum");
}

Ref ref_of(const IntOrString& value) {
  return scalar<int_or_string_to_json, assign_int_or_string>(value, "an integer or a string");
}

Ref ref_of(const MicroTime& value) {
  return scalar<micro_time_to_json, assign_time<MicroTime>>(value, "a time in RFC 3339");
}

Ref ref_of(const Value<bool>& value) {
  return scalar<plain_to_json<bool>, assign_bool>(value, "true or false");
}

Ref ref_of(const Value<std::int32_t>& value) {
  return scalar<plain_to_json<std::int32_t>, assign_integer<std::int32_t>>(value, "an integer of 32 bits");
}

Ref ref_of(const Value<std::int64_t>& value) {
  return scalar<plain_to_json<std::int64_t>, assign_integer<std::int64_t>>(value, "an integer of 64 bits");
}

Ref ref_of(const Value<double>& value) {
  return scalar<plain_to_json<double>, assign_double>(value, "a number");
}

Ref ref_of(const Value<Quantity>& value) {
  return scalar<quantity_to_json, assign_quantity>(value, "a quantity");
}

Ref ref_of(const Value<Time>& value) {
  return scalar<time_to_json, assign_time<Value<Time>>>(value, "a time in RFC 3339");
}

Ref ref_of(const Value<std::chrono::nanoseconds>& value) {
  return scalar<duration_to_json, assign_duration>(value, "a duration");
}

Ref ref_of(const Json& value) {
  return scalar<json_to_json, assign_json>(value, "JSON");
}

}  // namespace davit::detail
