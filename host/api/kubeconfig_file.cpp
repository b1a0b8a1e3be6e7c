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

void merge_entries(const Field& document, const std::string& kind, const std::string& file,
                   Kubeconfig::Entries& entries) {
  const Field list = document[kind + "s"];
  std::set<std::string> names;
  for (const Field& item : present_items(list)) {
    const std::string name = item["name"].text();
    list.require(names.insert(name).second, concat(quote(name), " is defined twice"));
    entries.try_emplace(name, KubeconfigEntry{item[kind].json(), file, concat(kind, " ", quote(name))});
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

Field KubeconfigEntry::operator[](std::string_view key) const {
  const std::string where = concat(file, ": ", label);
  return Field(Field(value, where)[key].json(), concat(where, ": ", key));
}

std::string KubeconfigEntry::resolve_path(const Field& field) const {
  const std::string written = field.text();
  if (written.empty()) return {};
  return (std::filesystem::absolute(file).parent_path() / written).lexically_normal();
}

bool read_flag(const Field& field) {
  constexpr std::array<std::string_view, 4> yes{"true", "yes", "on", "y"};
  constexpr std::array<std::string_view, 4> no{"false", "no", "off", "n"};
  const std::string word = lower_case(field.json().as_string());
  if (std::ranges::count(yes, word) > 0) return true;
  field.require(!field.present() || std::ranges::count(no, word) > 0, "must be true or false");
  return false;
}

std::vector<Field> present_items(const Field& list) {
  std::vector<Field> items = list.items();
  std::erase_if(items, [](const Field& item) { return !item.present(); });
  return items;
}

void Kubeconfig::merge(const std::string& path) {
  const Json value = read_document(path, config::Scalars::Text);
  const Field document(value);
  files.push_back(path);
  try {
    if (current_context.empty()) current_context = document["current-context"].text();
    merge_entries(document, "cluster", path, clusters);
    merge_entries(document, "user", path, users);
    merge_entries(document, "context", path, contexts);
  } catch (const Error& error) {
    throw error.within(path);
  }
}

Json read_cluster_extension(const std::string& path, std::string_view cluster, std::string_view extension) {
  const Json document = read_document(path, config::Scalars::Kubectl);
  return named(named(document["clusters"], cluster)["cluster"]["extensions"], extension)["extension"];
}

}  // namespace davit::api
