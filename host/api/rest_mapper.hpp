#pragma once

#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <memory>
#include <string_view>

namespace davit::api {

/// Maps kinds to resources. Every method is thread-safe.
class RestMapper {
 public:
  virtual ~RestMapper() = default;

  /// Returns the resource of a kind. Throws `Code::NoSuchKind` if the kind is not served, and the request's
  /// own error if discovery failed.
  virtual std::shared_ptr<const Resource> resolve(std::string_view api_version, std::string_view kind,
                                                  const os::CancelScope& scope) = 0;

  /// Says that what is known of that group version may be out of date.
  virtual void forget(std::string_view api_version) = 0;
};

}  // namespace davit::api
