#pragma once

#include <davit/abi/api.h>
#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/object.hpp>

#include <cstdint>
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

  /// Returns the request for the C ABI. The result points into this object.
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
  bool dry_run_ = false;
};

}  // namespace davit
