// The part of `Reconciliation` that reads referenced objects.

#include "../plugin/staleness.hpp"
#include "reconciliation.hpp"

#include <algorithm>

namespace davit::detail {
namespace {

// The API server could not store an object with such a name, and the host refuses to put one in a URL.
bool can_be_a_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find_first_of("/%") == std::string_view::npos;
}

}  // namespace

std::optional<Object> Reconciliation::read(const Kind& kind, std::string_view name, std::string_view ns,
                                           bool must_exist) {
  const auto declared =
      std::ranges::find_if(state.read, [&](const ReadKind& one) { return is_same_kind(one.kind, kind); });
  if (declared == state.read.end()) throw undeclared_kind(kind, "reads");
  const Key key{std::string(kind.cluster_scoped ? "" : ns.empty() ? parent.ns() : ns), std::string(name)};
  if (!kind.cluster_scoped && key.ns.empty())
    throw Error(Code::Invalid,
                concat("reading a ", kind.name, " needs a namespace, since the parent has none"));

  knows_secrets_ |= is_same_kind(kind, kinds::secret);
  std::optional<Object> found;
  const Reference reference{static_cast<std::size_t>(declared - state.read.begin()), key};
  if (const auto again = current_.read.find(reference); again != current_.read.end()) {
    found = again->second;
  } else if (can_be_a_name(name)) {
    state.references.add(parent.key(), reference);
    const std::optional<Object> cached = ctx.get(declared->cache, key);
    const std::optional<Object>& earlier = earlier_.read[reference];
    found = cached && is_same_version(cached, earlier) ? earlier : ctx.fetch(kind, key);
    // This copy is made before the object is parsed, so that only its text is remembered.
    current_.read[reference] = found ? std::optional(Object::retain(found->raw())) : std::nullopt;
  }
  if (!found && must_exist) {
    throw ConditionError("ReferenceNotFound",
                         name.empty() ? concat("no ", kind.name, " is named")
                                      : concat(name_in_messages(kind.name, key, parent), " does not exist"));
  }
  return found;
}

std::optional<Object>* Reconciliation::find_read(const Kind& kind, const Key& key) {
  for (auto& [reference, object] : current_.read) {
    if (reference.second == key && is_same_kind(state.read[reference.first].kind, kind)) return &object;
  }
  return nullptr;
}

}  // namespace davit::detail
