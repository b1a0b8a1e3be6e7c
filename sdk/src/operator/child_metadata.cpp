#include "child_metadata.hpp"

#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

namespace davit::detail {
namespace {

constexpr std::string_view controller_label = "davit/controller";
constexpr std::string_view parent_label = "davit/parent";
constexpr std::string_view parent_annotation = "davit/parent";
constexpr std::string_view child_annotation = "davit/child";

// Some kinds allow names that are no label values, such as "system:admin".
std::string label_value_for(std::string_view name) {
  const std::string value = shortened(name, 63);
  return is_label_value(value) ? value : short_hash(name, 16);
}

}  // namespace

Map<std::string> child_labels(std::string_view controller, const Object& parent) {
  Map<std::string> labels;
  labels.emplace(controller_label, controller);
  labels.emplace(parent_label, label_value_for(parent.name()));
  return labels;
}

std::string children_selector(std::string_view controller) {
  return concat(controller_label, "=", controller);
}

std::string children_selector(std::string_view controller, const Object& parent) {
  return concat(children_selector(controller), ",", parent_label, "=", label_value_for(parent.name()));
}

std::string children_finalizer(std::string_view controller) {
  return concat("davit/", controller);
}

bool can_own(const Object& parent, std::string_view ns) {
  return parent.ns().empty() || parent.ns() == ns;
}

void set_child_metadata(Json& child, std::string_view controller, const Object& parent) {
  const Key key{std::string(child["metadata"]["namespace"].as_string()), std::string(name_of(child))};
  for (const auto& [name, value] : child_labels(controller, parent))
    child.edit("metadata").edit("labels").set(name, value);
  annotate(child, parent_annotation, parent.key().to_string());
  annotate(child, child_annotation, key.to_string());
}

std::optional<Key> annotated_parent(const Object& child) {
  const std::string_view parent = annotation(child.json(), parent_annotation);
  if (parent.empty() || annotation(child.json(), child_annotation) != child.key().to_string()) return {};
  const std::size_t slash = parent.find('/');
  if (slash == std::string_view::npos) return Key{.name = std::string(parent)};
  return Key{std::string(parent.substr(0, slash)), std::string(parent.substr(slash + 1))};
}

bool is_annotated_as_child(const Object& child, std::string_view controller, const Object& parent) {
  return child.label(controller_label) == controller && annotated_parent(child) == parent.key();
}

bool is_annotated_as_moved_child(const Object& child, std::string_view controller, const Object& parent) {
  const std::string_view old_parent = annotation(child.json(), parent_annotation);
  const std::string_view old_ns = old_parent.substr(0, old_parent.find('/'));
  return child.label(controller_label) == controller && child.ns() == parent.ns() &&
         old_parent == concat(old_ns, "/", parent.name()) &&
         annotation(child.json(), child_annotation) == concat(old_ns, "/", child.name());
}

}  // namespace davit::detail
