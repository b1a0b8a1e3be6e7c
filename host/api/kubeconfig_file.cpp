#include "api/kubeconfig_file.hpp"

#include "config/yaml.hpp"
#include "os/file.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

namespace davit::api {
namespace {

Json read_document(const std::string& path, config::Scalars scalars) {
  std::vector<Json> documents = config::read_yaml(os::read_file(path), path, scalars);
  if (documents.size() > 1) throw Error(Code::Invalid, concat(path, ": expected one YAML document"));
  return documents.empty() ? Json() : std::move(documents.front());
}

void merge_entries(const Section& document, const std::string& kind, Kubeconfig::Entries& entries) {
  const std::string list = kind + "s";
  std::set<std::string> names;
  for (const Section& item : document.sections(list)) {
    const std::string name = item.text("name");
    if (!names.insert(name).second) document.fail(list, concat(quote(name), " is defined twice"));
    entries.try_emplace(name, item.value()[kind], document.file(), concat(kind, " ", quote(name)));
  }
}

const Json& named(const Json& list, std::string_view name) {
  static const Json none;
  const auto items = list.items();
  const auto found = std::ranges::find_if(items, [&](const Json& item) {
    return item["name"] == name || (!item["name"].is_string() && item["name"].dump() == name);
  });
  return found == items.end() ? none : *found;
}

}  // namespace

Section::Section(Json value, std::string file, std::string label)
    : value_(std::move(value)), file_(std::move(file)), label_(std::move(label)) {
  if (!value_.is_null() && !value_.is_object()) fail("", "expected a mapping");
}

std::string Section::text(std::string_view field) const {
  if (has(field) && !value_[field].is_string()) fail(field, "expected text");
  return std::string(value_[field].as_string());
}

bool Section::flag(std::string_view field) const {
  constexpr std::array<std::string_view, 4> yes{"true", "yes", "on", "y"};
  constexpr std::array<std::string_view, 4> no{"false", "no", "off", "n"};
  const std::string word = lower_case(value_[field].as_string());
  if (std::ranges::count(yes, word) > 0) return true;
  if (has(field) && std::ranges::count(no, word) == 0) fail(field, "expected true or false");
  return false;
}

std::vector<std::string> Section::texts(std::string_view field) const {
  std::vector<std::string> found;
  for (const Json& item : list(field)) {
    if (!item.is_null() && !item.is_string()) fail(field, "expected a list of texts");
    if (item.is_string()) found.emplace_back(item.as_string());
  }
  return found;
}

std::string Section::path(std::string_view field) const {
  const std::string written = text(field);
  if (written.empty()) return {};
  return (std::filesystem::absolute(file_).parent_path() / written).lexically_normal();
}

Section Section::section(std::string_view field) const {
  return {value_[field], file_, place_of(field)};
}

std::vector<Section> Section::sections(std::string_view field) const {
  std::vector<Section> found;
  std::size_t index = 0;
  for (const Json& item : list(field)) {
    if (!item.is_null()) found.emplace_back(item, file_, concat(place_of(field), "[", index, "]"));
    ++index;
  }
  return found;
}

void Section::fail(std::string_view field, std::string_view cause) const {
  const std::string place = place_of(field);
  throw Error(Code::Invalid, concat(file_, ": ", place, place.empty() ? "" : ": ", cause));
}

std::span<const Json> Section::list(std::string_view field) const {
  if (has(field) && !value_[field].is_array()) fail(field, "expected a list");
  return value_[field].items();
}

std::string Section::place_of(std::string_view field) const {
  return concat(label_, label_.empty() || field.empty() ? "" : ": ", field);
}

void Kubeconfig::merge(const std::string& path) {
  const Section document(read_document(path, config::Scalars::Text), path, "");
  files.push_back(path);
  if (current_context.empty()) current_context = document.text("current-context");
  merge_entries(document, "cluster", clusters);
  merge_entries(document, "user", users);
  merge_entries(document, "context", contexts);
}

Json read_cluster_extension(const std::string& path, std::string_view cluster, std::string_view extension) {
  const Json document = read_document(path, config::Scalars::Kubectl);
  return named(named(document["clusters"], cluster)["cluster"]["extensions"], extension)["extension"];
}

}  // namespace davit::api
