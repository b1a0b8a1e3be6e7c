#include <davit/request.hpp>

#include "boundary.hpp"

#include <utility>

namespace davit {

Request::Request(davit_verb verb, std::string_view api_version, std::string_view kind, Key key)
    : verb_(verb), api_version_(api_version), kind_(kind), key_(std::move(key)) {}

Request Request::of_whole(davit_verb verb, const Json& object) {
  const Json& metadata = object["metadata"];
  Request request(
      verb, object["apiVersion"].as_string(), object["kind"].as_string(),
      {std::string(metadata["namespace"].as_string()), std::string(metadata["name"].as_string())});
  request.body_ = object.dump();
  return request;
}

Request Request::of_patch(davit_verb verb, const Object& target, const Json& patch) {
  Request request(verb, target.api_version(), target.kind(), target.key());
  request.body_ = patch.dump();
  return request;
}

Request Request::get(const Kind& kind, const Key& key) {
  return {DAVIT_VERB_GET, kind.api_version, kind.name, key};
}

Request Request::create(const Json& object) {
  return of_whole(DAVIT_VERB_CREATE, object);
}

Request Request::update(const Json& object) {
  return of_whole(DAVIT_VERB_UPDATE, object);
}

Request Request::apply(const Json& object) {
  return of_whole(DAVIT_VERB_APPLY, object);
}

Request Request::merge_patch(const Object& target, const Json& patch) {
  return of_patch(DAVIT_VERB_MERGE_PATCH, target, patch);
}

Request Request::strategic_patch(const Object& target, const Json& patch) {
  return of_patch(DAVIT_VERB_STRATEGIC_PATCH, target, patch);
}

Request Request::json_patch(const Object& target, const Json& patch) {
  return of_patch(DAVIT_VERB_JSON_PATCH, target, patch);
}

Request Request::remove(const Object& target) {
  Request request(DAVIT_VERB_DELETE, target.api_version(), target.kind(), target.key());
  request.uid_ = target.uid();
  return request;
}

Request& Request::subresource(std::string_view name) {
  subresource_ = name;
  return *this;
}

Request& Request::dry_run() {
  dry_run_ = true;
  return *this;
}

Request& Request::if_unchanged(const Object& seen) {
  resource_version_ = seen.resource_version();
  return *this;
}

Request& Request::in_foreground() {
  propagation_ = DAVIT_PROPAGATE_FOREGROUND;
  orphaning_ = false;
  return *this;
}

Request& Request::orphaning() {
  orphaning_ = true;
  return *this;
}

Request& Request::with_grace_period(std::chrono::seconds period) {
  grace_period_ = period;
  return *this;
}

Request& Request::strict() {
  strict_ = true;
  return *this;
}

Request& Request::without_force() {
  without_force_ = true;
  return *this;
}

davit_request Request::raw() const {
  using detail::to_abi;
  if (orphaning_) detail::require_abi_minor(1, "a delete that orphans dependents");
  if (grace_period_) detail::require_abi_minor(1, "a delete with a grace period");
  if (strict_) detail::require_abi_minor(1, "strict field validation");
  if (without_force_) detail::require_abi_minor(1, "an apply without force");
  davit_request request{.struct_size = sizeof(davit_request),
                        .verb = verb_,
                        .api_version = to_abi(api_version_),
                        .kind = to_abi(kind_),
                        .ns = to_abi(key_.ns),
                        .name = to_abi(key_.name),
                        .subresource = to_abi(subresource_),
                        .body = to_abi(body_),
                        .uid = to_abi(uid_),
                        .resource_version = to_abi(resource_version_),
                        .propagation = propagation_,
                        .dry_run = dry_run_};
#if DAVIT_ABI_MINOR >= 1
  if (orphaning_) request.propagation = DAVIT_PROPAGATE_ORPHAN;
  if (grace_period_) {
    request.grace_period_seconds = grace_period_->count();
    request.flags |= DAVIT_REQUEST_HAS_GRACE_PERIOD;
  }
  if (strict_) request.flags |= DAVIT_REQUEST_STRICT;
  if (without_force_) request.flags |= DAVIT_REQUEST_WITHOUT_FORCE;
#endif
  return request;
}

}  // namespace davit
