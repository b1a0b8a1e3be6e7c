#include <davit/children.hpp>

#include "child_metadata.hpp"
#include "reconciliation.hpp"

#include <davit/digest.hpp>

#include <algorithm>

namespace davit {

Map<std::string> Children::labels() const {
  return detail::child_labels(reconciliation_.state.name, parent());
}

void Children::require(bool is_met, std::string_view reason, std::string_view message) const {
  if (!is_met) throw ConditionError(reason, std::string(message));
}

void Children::require_ready() const {
  if (reconciliation_.deferred_error) std::rethrow_exception(reconciliation_.deferred_error);
  if (reconciliation_.unready) throw ConditionError(*reconciliation_.unready);
}

void Children::requeue_by(std::chrono::milliseconds delay) {
  reconciliation_.requeue_delay = std::min(delay, reconciliation_.requeue_delay.value_or(delay));
}

void Children::set_condition(Condition condition) {
  if (!reconciliation_.state.writes_conditions)
    throw Error(Code::Invalid, "to set a condition, the operator must write a status that has `conditions`");
  if (condition.type == "Ready" && reconciliation_.state.keeps_ready)
    throw Error(Code::Invalid, "to make Ready False, call Children::require");
  reconciliation_.conditions.push_back(std::move(condition));
}

const Object& Children::parent() const noexcept {
  return reconciliation_.parent;
}

void Children::read_object(detail::Ref value, const Object& object) {
  try {
    detail::read(value, object.json());
  } catch (const Error& error) {
    throw error.within(concat(object.kind(), " ", object.name()));
  }
}

bool Children::keep_into(detail::Ref result, detail::Ref child, const KeepOptions& options, bool goes_on) {
  try {
    read_object(result, reconciliation_.keep(child, options));
    return true;
  } catch (const std::exception&) {
    if (!reconciliation_.deferred_error) reconciliation_.deferred_error = std::current_exception();
    if (goes_on) return false;
    reconciliation_.keep_has_thrown = true;
    throw;
  }
}

std::optional<Object> Children::read_untyped(const Kind& kind, std::string_view name, std::string_view ns,
                                             bool must_exist) {
  return reconciliation_.read(kind, name, ns, must_exist);
}

std::string Children::digest_of(Json object) const {
  const Json metadata = object.erase("metadata");
  object.erase("status");
  if (object["kind"] == "Secret") object.set("metadata", metadata["uid"]);
  return concat("digest-", sha256(reconciliation_.ctx, object.dump()).substr(0, 32));
}

}  // namespace davit
