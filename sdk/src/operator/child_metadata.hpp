// The labels, annotations and finalizer by which an operator knows its children. Users' clusters store them,
// so their names and values must not change.
#pragma once

#include <davit/object.hpp>
#include <davit/values.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace davit::detail {

/// This annotation is a hash of what was applied, which shows when a field is no longer wanted.
inline constexpr std::string_view applied_annotation = "davit/applied";
/// The operator never deletes a child on which this annotation is "false". A user may set it too.
inline constexpr std::string_view prune_annotation = "davit/prune";

/// Returns the labels of a parent's children. They have no UID or namespace, because selectors are immutable
/// and a restore from backup can change both.
Map<std::string> child_labels(std::string_view controller, const Object& parent);

/// Returns the label selector for the children of all parents.
std::string children_selector(std::string_view controller);
std::string children_selector(std::string_view controller, const Object& parent);

/// Returns the finalizer that a parent has while it has children that it cannot own.
std::string children_finalizer(std::string_view controller);

/// Returns whether an object in that namespace can have an owner reference to `parent`.
bool can_own(const Object& parent, std::string_view ns);

/// Adds the labels and annotations to the child, which must have its name and namespace.
void set_child_metadata(Json& child, std::string_view controller, const Object& parent);

/// Returns the parent that a child's annotations name. The result is empty for a copy of a child, such as a
/// Deployment's ReplicaSet or a Secret that a user has copied to another namespace.
std::optional<Key> annotated_parent(const Object& child);

/// Returns whether `keep` has applied this object for a parent with the key of `parent`.
bool is_annotated_as_child(const Object& child, std::string_view controller, const Object& parent);

/// Returns whether this object and a parent of that name were together in another namespace, as they were
/// before a restore into this one. Such an object may be adopted, but not pruned, since it may be a user's
/// copy.
bool is_annotated_as_moved_child(const Object& child, std::string_view controller, const Object& parent);

}  // namespace davit::detail
