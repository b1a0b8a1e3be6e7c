// Converts YAML to JSON, and types scalars as kubectl does.

#include "config/yaml.hpp"

#include "config/node.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <limits>
#include <utility>

namespace davit::config {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::optional<Json> read_integer(std::string_view digits, bool negative) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const std::string prefix = lower_case(digits.substr(0, 2));
    base = 8;
    if (prefix == "0x") base = 16;
    if (prefix == "0b") base = 2;
    if (base != 8 || prefix == "0o") digits.remove_prefix(2);
  }
  std::uint64_t magnitude = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), magnitude, base);
  if (read.ec != std::errc() || read.ptr != digits.end()) return std::nullopt;
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  if (magnitude > largest + (negative ? 1 : 0)) {
    return Json(negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude));
  }
  return Json(static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude));
}

std::optional<Json> read_number(std::string_view text) {
  if (text.starts_with('_')) return std::nullopt;
  std::string bare(text);
  std::erase(bare, '_');
  std::string_view digits = bare;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.empty() || (!is_digit(digits[0]) && digits[0] != '.')) return std::nullopt;
  if (auto integer = read_integer(digits, negative)) return integer;

  double real = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), real);
  if (read.ec != std::errc() || read.ptr != digits.end()) return std::nullopt;
  return Json(negative ? -real : real);
}

}  // namespace

std::optional<Json> type_scalar(std::string_view text) {
  if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) {
    return Json(true);
  }
  if (is_one_of(text, {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) {
    return Json(false);
  }
  const std::string_view magnitude = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (is_one_of(magnitude, {".inf", ".Inf", ".INF"}) || is_one_of(text, {".nan", ".NaN", ".NAN"})) {
    return std::nullopt;
  }
  if (auto number = read_number(text)) return number;
  return Json(text);
}

Json to_json(const Node& node, std::string_view source, Scalars scalars) {
  if (node.kind == Node::Kind::Scalar) {
    if (!node.plain || scalars == Scalars::Text) return node.text;
    if (auto typed = type_scalar(node.text)) return std::move(*typed);
    throw Error(Code::Invalid, concat(source, ":", node.line, ": JSON has no infinity or NaN"));
  }
  if (node.kind == Node::Kind::Sequence) {
    Json::Array items;
    items.reserve(node.items.size());
    for (const Node& item : node.items) items.push_back(to_json(item, source, scalars));
    return Json::array(std::move(items));
  }
  if (node.kind == Node::Kind::Mapping) {
    std::vector<Json::Member> members;
    members.reserve(node.entries.size());
    for (const auto& entry : node.entries)
      members.emplace_back(entry.key, to_json(entry.value, source, scalars));
    return Json::object(std::move(members));
  }
  return nullptr;
}

std::vector<Json> read_yaml(std::string_view text, std::string_view source, Scalars scalars) {
  std::vector<Json> documents;
  for (const Node& document : parse_yaml(text, source))
    documents.push_back(to_json(document, source, scalars));
  return documents;
}

}  // namespace davit::config
