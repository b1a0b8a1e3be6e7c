#include "crds/crd_precedence.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace davit::crds {
namespace {

constexpr std::string_view checksum_annotation = "davit/checksum";
// The annotation's value is "CHECKSUM GENERATION LOADED VERSION".
constexpr std::string_view mark_annotation = "davit/installed";

struct PluginVersion {
  std::string numbers;
  std::string prerelease;
};

std::optional<PluginVersion> parse_plugin_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  text = text.substr(0, text.find('+'));
  const std::string_view numbers = text.substr(0, text.find('-'));
  // A longer number without dots may be a commit hash that happens to be all digits, which has no order.
  constexpr std::size_t longest_lone_number = 4;
  if (numbers.empty() || numbers.find_first_not_of("0123456789.") != std::string_view::npos ||
      (numbers.find('.') == std::string_view::npos && numbers.size() > longest_lone_number)) {
    return std::nullopt;
  }
  return PluginVersion{std::string(numbers), std::string(text.substr(numbers.size()))};
}

void add_schema_fields(const Json& schema, const std::string& path, std::set<std::string>& fields) {
  for (const auto& [name, property] : schema["properties"].members()) {
    if (path.empty() && (name == "metadata" || name == "apiVersion" || name == "kind")) continue;
    add_schema_fields(property, *fields.insert(concat(path, ".", name)).first, fields);
  }
  for (const char* nested : {"items", "additionalProperties"}) {
    if (schema[nested].is_object()) add_schema_fields(schema[nested], path, fields);
  }
}

}  // namespace

std::optional<CrdMark> CrdMark::read(const Json& crd) {
  const auto parts = split(annotation(crd, mark_annotation), ' ');
  if (parts.size() < 4) return std::nullopt;
  CrdMark mark{std::string(parts[0]), std::string(parts[3]), std::string(parts[2])};
  std::from_chars(parts[1].begin(), parts[1].end(), mark.generation);
  return mark;
}

void CrdMark::write(Json& crd) const {
  annotate(crd, checksum_annotation, checksum);
  annotate(crd, mark_annotation, concat(checksum, " ", generation, " ", loaded, " ", plugin_version));
}

std::string_view checksum_on(const Json& crd) {
  return annotation(crd, checksum_annotation);
}

std::weak_ordering compare_plugin_versions(std::string_view a, std::string_view b) {
  const auto first = parse_plugin_version(a);
  const auto second = parse_plugin_version(b);
  if (!first || !second) return std::weak_ordering::equivalent;
  if (const int order = ::strverscmp(first->numbers.c_str(), second->numbers.c_str()); order != 0)
    return order <=> 0;
  if (first->prerelease.empty() || second->prerelease.empty())
    return first->prerelease.empty() <=> second->prerelease.empty();
  return ::strverscmp(first->prerelease.c_str(), second->prerelease.c_str()) <=> 0;
}

std::set<std::string> schema_fields(const Json& schema) {
  std::set<std::string> fields;
  add_schema_fields(schema, "", fields);
  return fields;
}

std::partial_ordering compare_crd_fields(const Json& a, const Json& b) {
  bool a_has_all = true;
  bool b_has_all = true;
  for (const Json& one : a["spec"]["versions"].items()) {
    for (const Json& other : b["spec"]["versions"].items()) {
      if (one["name"] != other["name"]) continue;
      const auto in_a = schema_fields(one["schema"]["openAPIV3Schema"]);
      const auto in_b = schema_fields(other["schema"]["openAPIV3Schema"]);
      a_has_all = a_has_all && std::ranges::includes(in_a, in_b);
      b_has_all = b_has_all && std::ranges::includes(in_b, in_a);
    }
  }
  if (!a_has_all && !b_has_all) return std::partial_ordering::unordered;
  return a_has_all <=> b_has_all;
}

CrdAction decide_crd_action(const CrdMark& own, const Json& existing,
                            const std::function<std::partial_ordering()>& compare_fields) {
  const auto mark = CrdMark::read(existing);
  if (!mark) return CrdAction::Write;
  if (mark->checksum == own.checksum) {
    const bool untouched = mark->generation == existing["metadata"]["generation"].as_int() &&
                           checksum_on(existing) == own.checksum;
    return untouched ? CrdAction::Keep : CrdAction::Write;
  }
  std::partial_ordering order = compare_plugin_versions(mark->plugin_version, own.plugin_version);
  if (std::is_eq(order)) order = compare_fields();
  if (!std::is_lt(order) && !std::is_gt(order)) order = mark->loaded <=> own.loaded;
  return std::is_gt(order) ? CrdAction::Yield : CrdAction::Write;
}

}  // namespace davit::crds
