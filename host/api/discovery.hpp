#pragma once

#include "api/request.hpp"
#include "os/scope.hpp"

#include <memory>
#include <string_view>

namespace davit::api {

class Client;

/// Maps kinds to resources, reading each group version on first use. Safe from any thread.
class Discovery {
 public:
  explicit Discovery(Client& client);
  ~Discovery();

  /// A miss reloads the group version, so absence is never remembered. Throws `Code::NoSuchKind` if
  /// the kind is not served, and the request's own error if discovery failed.
  std::shared_ptr<const Resource> resolve(std::string_view api_version, std::string_view kind,
                                          const os::Scope& scope);

  /// Makes the next `resolve` in that group version ask the server again.
  void forget(std::string_view api_version);
};

}  // namespace davit::api
