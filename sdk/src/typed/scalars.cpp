// How each scalar member of a generated struct is read from JSON and written to it.

#include <davit/base64.hpp>
#include <davit/typed.hpp>

#include <algorithm>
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
  // RFC 3339 and the API server allow a lower-case "t" and "z".
  std::string text(json.as_string());
  std::ranges::replace(text, 't', 'T');
  std::ranges::replace(text, 'z', 'Z');
  value = parse_time(text);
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

template <class T, auto Write, auto Assign>
constexpr Type scalar(const char* expected) {
  return {.write =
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
}

}  // namespace

template <>
const Type TypeOf<std::string>::type =
    scalar<std::string, text_to_json<std::string>, assign_text<std::string>>("a string");
template <>
const Type TypeOf<String>::type = scalar<String, text_to_json<String>, assign_text<String>>("a string");
template <>
const Type TypeOf<Bytes>::type = scalar<Bytes, bytes_to_json, assign_bytes>("base64");
template <>
const Type TypeOf<EnumValue>::type =
    scalar<EnumValue, text_to_json<EnumValue>, assign_text<EnumValue>>("one of the strings of its enum");
template <>
const Type TypeOf<IntOrString>::type =
    scalar<IntOrString, int_or_string_to_json, assign_int_or_string>("an integer or a string");
template <>
const Type TypeOf<MicroTime>::type =
    scalar<MicroTime, micro_time_to_json, assign_time<MicroTime>>("a time in RFC 3339");
template <>
const Type TypeOf<Value<bool>>::type = scalar<Value<bool>, plain_to_json<bool>, assign_bool>("true or false");
template <>
const Type TypeOf<Value<std::int32_t>>::type =
    scalar<Value<std::int32_t>, plain_to_json<std::int32_t>, assign_integer<std::int32_t>>(
        "an integer of 32 bits");
template <>
const Type TypeOf<Value<std::int64_t>>::type =
    scalar<Value<std::int64_t>, plain_to_json<std::int64_t>, assign_integer<std::int64_t>>(
        "an integer of 64 bits");
template <>
const Type TypeOf<Value<double>>::type =
    scalar<Value<double>, plain_to_json<double>, assign_double>("a number");
template <>
const Type TypeOf<Value<Quantity>>::type =
    scalar<Value<Quantity>, quantity_to_json, assign_quantity>("a quantity");
template <>
const Type TypeOf<Value<Time>>::type =
    scalar<Value<Time>, time_to_json, assign_time<Value<Time>>>("a time in RFC 3339");
template <>
const Type TypeOf<Value<std::chrono::nanoseconds>>::type =
    scalar<Value<std::chrono::nanoseconds>, duration_to_json, assign_duration>("a duration");
template <>
const Type TypeOf<Json>::type = scalar<Json, json_to_json, assign_json>("JSON");

}  // namespace davit::detail
