#pragma once

#include "api/request.hpp"
#include "api/rest_mapper.hpp"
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

/// Asks the API server which resources it serves. Each group version is read on first use. This class is
/// thread-safe.
class Discovery final : public RestMapper {
 public:
  explicit Discovery(Client& client);
  ~Discovery() override;

  /// An unknown kind makes this read the group version again, so absence is never cached.
  std::shared_ptr<const Resource> resolve(std::string_view api_version, std::string_view kind,
                                          const os::CancelScope& scope) override;

  /// Makes the next `resolve` in that group version ask the API server again.
  void forget(std::string_view api_version) override;

 private:
  using Resources = std::vector<std::shared_ptr<const Resource>>;

  struct GroupVersion {
    Resources resources;
    /// The value of `ticks_` when the request for `resources` began, or when they were forgotten.
    std::uint64_t as_of = 0;
  };

  Client& client_;
  std::mutex mutex_;
  std::map<std::string, GroupVersion, std::less<>> known_;
  std::uint64_t ticks_ = 0;
};

}  // namespace davit::api
