#pragma once

#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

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
                                          const os::CancelScope& scope);

  /// Makes the next `resolve` in that group version ask the server again.
  void forget(std::string_view api_version);

 private:
  using Resources = std::vector<std::shared_ptr<const Resource>>;

  struct GroupVersion {
    Resources resources;
    /// When the request that filled it began, or when it was forgotten, by `ticks_`.
    std::uint64_t as_of = 0;
  };

  Client& client_;
  std::mutex mutex_;
  std::map<std::string, GroupVersion, std::less<>> known_;
  std::uint64_t ticks_ = 0;
};

}  // namespace davit::api
