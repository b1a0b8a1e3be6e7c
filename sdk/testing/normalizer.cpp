#include "normalizer.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cctype>

namespace davit::test::detail {
namespace {

// In a pattern, 9 stands for any digit and F for any hexadecimal digit.
bool fits_pattern(char pattern, char actual) {
  const auto byte = static_cast<unsigned char>(actual);
  if (pattern == '9') return std::isdigit(byte) != 0;
  return pattern == 'F' ? std::isxdigit(byte) != 0 : pattern == actual;
}

// Each match is replaced together with the characters of `tail` that follow it.
void mask_pattern(std::string& text, std::string_view pattern, std::string_view tail,
                  std::string_view placeholder) {
  for (std::size_t at = 0; at + pattern.size() <= text.size(); ++at) {
    if (!std::equal(pattern.begin(), pattern.end(), text.data() + at, fits_pattern)) continue;
    text.replace(at, text.find_first_not_of(tail, at + pattern.size()) - at, placeholder);
  }
}

void drop_volatile_fields(Json& value) {
  if (value.is_array()) {
    for (Json& item : value.edit_items()) drop_volatile_fields(item);
  }
  if (!value.is_object()) return;
  for (const char* field : {"clusterIP", "clusterIPs", "davit/applied", "generation", "managedFields",
                            "observedGeneration", "resourceVersion"}) {
    value.erase(field);
  }
  if (value["conditions"].is_array()) {
    std::ranges::sort(value.edit("conditions").edit_items(), {},
                      [](const Json& condition) { return condition["type"].as_string(); });
  }
  for (const Json::Member& member : value.members()) drop_volatile_fields(value.edit(member.key));
}

}  // namespace

void Normalizer::replace(std::string text, std::string placeholder) {
  placeholders_.emplace(std::move(text), std::move(placeholder));
}

void Normalizer::learn_name(const Json& object) {
  const std::string_view prefix = object["metadata"]["generateName"].as_string();
  if (!prefix.empty()) replace(std::string(name_of(object)), concat(prefix, "*"));
}

std::string Normalizer::normalize_object(Json object) const {
  for (const auto& edit : edits_) edit(object);
  drop_volatile_fields(object);
  return normalize_text(object.dump());
}

std::string Normalizer::normalize_text(std::string text) const {
  for (const auto& [from, to] : placeholders_) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }
  mask_pattern(text, "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF", "", "UID");
  // The result of `Children::digest` depends on a Secret's UID.
  mask_pattern(text, "digest-FFFFFFFFFFFFFFFF", "0123456789abcdef", "DIGEST");
  mask_pattern(text, "9999-99-99T99:99:99", ".0123456789Z", "TIME");
  return text;
}

std::string Normalizer::role_of(Json object) const {
  for (const auto& edit : edits_) edit(object);
  std::string role = concat(object["kind"].as_string(), " ", name_of(object));
  for (const Json& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].as_bool())
      role += concat(" of ", owner["kind"].as_string(), " ", owner["name"].as_string());
  }
  return normalize_text(role);
}

}  // namespace davit::test::detail
