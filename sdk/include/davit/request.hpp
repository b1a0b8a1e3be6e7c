#pragma once

#include <davit/abi/api.h>
#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/object.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

/// A request about one object, for `Context::send` and `Context::start`.
///
///     ctx.send(Request::remove(job).if_unchanged(job).in_foreground());
class Request {
 public:
  static Request get(const Kind& kind, const Key& key);
  static Request create(const Json& object);
  /// Replaces the object. It fails with a conflict unless the object's resourceVersion is still current.
  static Request update(const Json& object);
  /// Server-side apply with force, which takes over fields that other managers own.
  static Request apply(const Json& object);
  static Request merge_patch(const Object& target, const Json& patch);
  static Request strategic_patch(const Object& target, const Json& patch);
  static Request json_patch(const Object& target, const Json& patch);
  /// Deletes the object with this UID, and never a later one of the same name.
  static Request remove(const Object& target);

  Request& subresource(std::string_view name);
  Request& dry_run();
  /// Makes a delete fail with a conflict if the object has changed since `seen`.
  Request& if_unchanged(const Object& seen);
  /// Makes a delete use foreground propagation, which keeps the object until its dependents are gone.
  Request& in_foreground();

  // A request with any of the next four options fails on davit 1.0, without being sent.

  /// Makes a delete leave the object's dependents, and remove their owner references to it.
  Request& orphaning();
  /// Gives a delete this grace period in place of the object's own. With 0, a Pod is removed at once, without
  /// waiting for its containers to stop.
  Request& with_grace_period(std::chrono::seconds period);
  /// Makes a create, update, patch or apply fail if it has an unknown or duplicate field. Otherwise the API
  /// server drops such a field, and only warns.
  Request& strict();
  /// Makes an apply fail with a conflict if it would change a field that another manager owns.
  Request& without_force();

  /// Returns the request for the C ABI. The result points into this object. Throws `Error` if the host is too
  /// old for one of the request's options.
  [[nodiscard]] davit_request raw() const;

 private:
  Request(davit_verb verb, std::string_view api_version, std::string_view kind, Key key);
  static Request of_whole(davit_verb verb, const Json& object);
  static Request of_patch(davit_verb verb, const Object& target, const Json& patch);

  davit_verb verb_;
  std::string api_version_;
  std::string kind_;
  Key key_;
  std::string subresource_;
  std::string body_;
  std::string uid_;
  std::string resource_version_;
  davit_propagation propagation_ = DAVIT_PROPAGATE_BACKGROUND;
  std::optional<std::chrono::seconds> grace_period_;
  bool dry_run_ = false;
  bool orphaning_ = false;
  bool strict_ = false;
  bool without_force_ = false;
};

}  // namespace davit
