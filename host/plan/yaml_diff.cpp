#include "plan/yaml_diff.hpp"

#include "config/yaml.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <set>

namespace davit::plan {
namespace {

// Returns the field that names the items of both lists, as `name` does for containers, or an empty string.
std::string_view naming_field(const Json& before, const Json& after) {
  for (const std::string_view field : {"name", "type"}) {
    const auto is_named_by_field = [field](const Json& list) {
      std::set<std::string_view> names;
      return std::ranges::all_of(list.items(), [&](const Json& item) {
        return item[field].is_string() && names.insert(item[field].as_string()).second;
      });
    };
    if (is_named_by_field(before) && is_named_by_field(after)) return field;
  }
  return {};
}

class DiffWriter {
 public:
  std::vector<DiffLine> take() { return std::move(lines_); }

  void compare_objects(const Json& before, const Json& after, std::size_t indent) {
    std::set<std::string_view> keys;
    for (const Json* side : {&before, &after}) {
      for (const auto& [key, value] : side->members()) keys.insert(key);
    }
    for (const std::string_view key : keys) compare_member(key, before[key], after[key], indent);
  }

 private:
  void compare_member(std::string_view key, const Json& before, const Json& after, std::size_t indent) {
    if (before == after) return;
    if (before.empty() || after.empty() || before.is_array() != after.is_array()) {
      if (!before.is_null()) add('-', Json{{key, before}}, indent);
      if (!after.is_null()) add('+', Json{{key, after}}, indent);
      return;
    }
    std::string heading = config::write_yaml(key);
    heading.back() = ':';
    lines_.push_back({' ', std::string(indent, ' ') + heading});
    if (before.is_array()) return compare_lists(before, after, indent + 2);
    compare_objects(before, after, indent + 2);
  }

  void compare_lists(const Json& before, const Json& after, std::size_t indent) {
    const std::string_view field = naming_field(before, after);
    const auto identity = [field](const Json& item) { return (field.empty() ? item : item[field]).dump(); };

    // Each item of `after` is paired with a later item of `before` than the last one was. So an item that has
    // moved is shown as removed and added.
    std::set<std::pair<std::string, std::size_t>> places;
    for (std::size_t i = 0; i < before.size(); ++i) places.emplace(identity(before.item(i)), i);
    std::size_t next = 0;
    const auto remove_until = [&](std::size_t end) {
      for (; next < end; ++next) add('-', Json::array({before.item(next)}), indent);
    };
    for (const Json& item : after.items()) {
      const std::string wanted = identity(item);
      const auto place = places.lower_bound({wanted, next});
      if (place == places.end() || place->first != wanted) {
        add('+', Json::array({item}), indent);
        continue;
      }
      remove_until(place->second);
      add(' ', Json::array({field.empty() ? item : Json{{field, item[field]}}}), indent);
      compare_objects(before.item(next++), item, indent + 2);
    }
    remove_until(before.size());
  }

  void add(char sign, const Json& value, std::size_t indent) {
    const std::string yaml = config::write_yaml(value);
    for (const std::string_view line : split(yaml, '\n')) {
      if (!line.empty()) lines_.push_back({sign, std::string(indent, ' ').append(line)});
    }
  }

  std::vector<DiffLine> lines_;
};

}  // namespace

std::vector<DiffLine> diff_as_yaml(const Json& before, const Json& after) {
  DiffWriter writer;
  writer.compare_objects(before, after, 0);
  return writer.take();
}

}  // namespace davit::plan
