#pragma once

#include <davit/context.hpp>
#include <davit/injection.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace sidecar {

/// Reads the policies of namespaces from the API server, and reuses each for up to `max_age`. It is
/// thread-safe.
class PolicyReader {
 public:
  using Clock = std::chrono::steady_clock;

  explicit PolicyReader(Clock::duration max_age) : max_age_(max_age) {}

  /// Returns a policy whose read began at most `max_age` ago. It is never null.
  std::shared_ptr<const davit::NamespacePolicy> read(davit::Context& ctx, std::string_view ns);

 private:
  struct Entry {
    std::shared_ptr<const davit::NamespacePolicy> policy;
    Clock::time_point expires;
  };

  const Clock::duration max_age_;
  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace sidecar
