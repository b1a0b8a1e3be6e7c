// Reading and writing JSON text.

#include "json_reader.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <forward_list>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

namespace davit {
namespace {

// Returns the value of a string that RapidJSON has already validated.
std::string unescape(std::string_view quoted) {
  struct Handler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
    // The text was valid UTF-8, but the escape of a lone low surrogate decodes to bytes that are not.
    // NOLINTNEXTLINE(readability-identifier-naming): RapidJSON names it.
    bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
      value = valid_utf8({text, length});
      return true;
    }
    std::string value;
  } handler;
  rapidjson::MemoryStream stream(quoted.data(), quoted.size());
  rapidjson::Reader().Parse(stream, handler);
  return std::move(handler.value);
}

// Returns nothing if the number overflows to infinity or underflows to zero. from_chars is not used, because
// libc++ lacks it for doubles before version 20.
std::optional<double> read_real(const std::string& number) {
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  errno = 0;
  const double value = strtod_l(number.c_str(), nullptr, classic);
  if (errno == ERANGE && (value == 0 || std::isinf(value))) return std::nullopt;
  return value;
}

void write_double(std::string& out, double value) {
  if (!std::isfinite(value)) throw Error(Code::Invalid, "JSON has no NaN or infinity");
  // Whole numbers are written as integers, because the API server rejects "3.0" and "1e+06" in an integer
  // field.
  const bool whole = std::trunc(value) == value && std::abs(value) < 1e21;
  std::array<char, 32> text{};
  const auto written = whole ? std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed)
                             : std::to_chars(text.begin(), text.end(), value);
  out.append(text.begin(), written.ptr);
}

void write(std::string& out, const Json& value) {
  if (value.is_string()) {
    append_quoted(out, value.as_string());
  } else if (value.is_object()) {
    out += '{';
    for (const auto& [key, member] : value.members()) {
      if (out.back() != '{') out += ',';
      append_quoted(out, key);
      out += ':';
      write(out, member);
    }
    out += '}';
  } else if (value.is_array()) {
    out += '[';
    for (const Json& item : value.items()) {
      if (out.back() != '[') out += ',';
      write(out, item);
    }
    out += ']';
  } else if (value.is_int()) {
    out += std::to_string(value.as_int());
  } else if (value.is_number()) {
    write_double(out, value.as_double());
  } else if (value.is_bool()) {
    out += value.as_bool() ? "true" : "false";
  } else {
    out += "null";
  }
}

}  // namespace

// Finished values wait on one stack, so that each container is allocated once, at its final size.
class detail::TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  using Size = rapidjson::SizeType;

  explicit TreeBuilder(std::string_view text) : has_escapes_(text.find('\\') != std::string_view::npos) {
    constexpr std::size_t usual_values = 48;
    stack_.reserve(usual_values);
    keys_.reserve(usual_values);
    order_.reserve(usual_values);
  }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }

  // RapidJSON 1.1's own conversion misreads or overruns on some exponents, so it only finds the text.
  bool RawNumber(const char* text, Size length, bool /*copy*/) {
    const char* const end = text + length;
    std::int64_t whole = 0;
    if (const auto read = std::from_chars(text, end, whole); read.ec == std::errc() && read.ptr == end) {
      return add(whole);
    }
    const std::optional<double> real = read_real({text, length});
    return real ? add(*real) : refuse("a number is out of range");
  }

  bool String(const char* text, Size length, bool /*copy*/) {
    const std::string_view raw(text, length);
    return is_escaped(raw) ? add(unescape(with_quotes(text, length))) : add(raw);
  }

  bool Key(const char* text, Size length, bool /*copy*/) {
    const std::string_view raw(text, length);
    keys_.push_back(is_escaped(raw) ? unescaped_keys_.emplace_front(unescape(with_quotes(text, length)))
                                    : raw);
    return true;
  }

  bool StartObject() { return descend(); }
  bool StartArray() { return descend(); }

  bool EndObject(Size count) {
    const auto first = stack_.end() - count;
    const std::span<const std::string_view> keys = std::span(keys_).last(count);
    Json object;
    auto& members = object.value_.emplace<Json::Members>();
    members.reserve(count);
    for (const Size index : order_of(keys)) members.emplace_back(keys[index], std::move(first[index]));
    keys_.resize(keys_.size() - count);
    return ascend(first, std::move(object));
  }

  bool EndArray(Size count) {
    const auto first = stack_.end() - count;
    return ascend(first,
                  Json::array({std::make_move_iterator(first), std::make_move_iterator(stack_.end())}));
  }
  // NOLINTEND(readability-identifier-naming)

  Json take() { return std::move(stack_.back()); }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  [[nodiscard]] bool is_escaped(std::string_view raw) const {
    return has_escapes_ && raw.find('\\') != std::string_view::npos;
  }

  // Returns the indexes of `keys` in the order of the keys. Of equal keys, only the last is included.
  std::span<const Size> order_of(std::span<const std::string_view> keys) {
    order_.resize(keys.size());
    std::iota(order_.begin(), order_.end(), Size{0});
    const auto out_of_order = [](std::string_view a, std::string_view b) { return compare_keys(a, b) >= 0; };
    if (std::ranges::adjacent_find(keys, out_of_order) == keys.end()) return order_;
    std::sort(order_.begin(), order_.end(), [&](Size a, Size b) {
      const int by_key = compare_keys(keys[a], keys[b]);
      return by_key != 0 ? by_key < 0 : a > b;
    });
    return {order_.begin(),
            std::unique(order_.begin(), order_.end(), [&](Size a, Size b) { return keys[a] == keys[b]; })};
  }

  // The first characters usually decide, which saves a call to memcmp.
  static int compare_keys(std::string_view a, std::string_view b) {
    if (a.empty() || b.empty() || a.front() == b.front()) return a.compare(b);
    return static_cast<unsigned char>(a.front()) - static_cast<unsigned char>(b.front());
  }

  template <class Value>
  bool add(Value&& value) {
    stack_.emplace_back(std::forward<Value>(value));
    return true;
  }

  bool descend() {
    return ++depth_ <= Json::max_depth || refuse(concat("nested deeper than ", Json::max_depth, " levels"));
  }

  bool ascend(Json::Array::iterator first, Json container) {
    --depth_;
    stack_.erase(first, stack_.end());
    return add(std::move(container));
  }

  bool refuse(std::string reason) {
    refusal_ = std::move(reason);
    return false;
  }

  const bool has_escapes_;
  Json::Array stack_;
  std::vector<std::string_view> keys_;
  std::forward_list<std::string> unescaped_keys_;
  std::vector<Size> order_;
  int depth_ = 0;
  std::string refusal_;
};

Json Json::parse(std::string_view text) {
  const auto invalid = [](std::size_t offset, std::string_view reason) {
    return Error(Code::Invalid, concat("invalid JSON at offset ", offset, ": ", reason));
  };
  if (const auto good = valid_utf8_length(text); good != text.size()) throw invalid(good, "bad UTF-8");

  // The builder rejects deep nesting long before RapidJSON's recursion could overflow the stack.
  detail::RawStream stream(text);
  detail::TreeBuilder builder(text);
  const auto result = rapidjson::Reader().Parse<detail::RawStream::flags>(stream, builder);
  if (!builder.refusal().empty()) throw invalid(result.Offset(), builder.refusal());
  if (result.IsError()) throw invalid(result.Offset(), rapidjson::GetParseError_En(result.Code()));
  // RapidJSON stops without an error at a NUL.
  if (stream.Tell() != text.size()) throw invalid(stream.Tell(), "text follows the value");
  return builder.take();
}

std::string Json::dump() const {
  std::string out;
  write(out, *this);
  return out;
}

}  // namespace davit
