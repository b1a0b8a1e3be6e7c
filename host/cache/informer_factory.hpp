#pragma once

#include "cache/informer.hpp"
#include "cache/reflector.hpp"
#include "cache/scheduler.hpp"
#include "cache/watch_spec.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace davit::cache {

/// Holds the host's running informers, one for each distinct `WatchSpec`. This class is thread-safe.
class InformerFactory {
 public:
  InformerFactory(api::Client& client, api::Discovery& discovery, const WatchTiming& timing = {},
                  const Scheduler::Limits& limits = {})
      : scheduler_(std::in_place, limits), deps_({client, discovery, *scheduler_, timing, last_restore_}) {}
  /// Creates a factory whose informers neither list nor watch. Its owner fills them.
  InformerFactory() = default;

  /// Returns the shared informer for `spec`, and starts it if needed. It stops when the last pointer to it is
  /// dropped, which must be before the factory is destroyed.
  std::shared_ptr<Informer> acquire(const WatchSpec& spec);

  /// Returns the informers that a write to that resource and namespace can affect.
  std::vector<std::shared_ptr<Informer>> covering(const api::Resource& resource, std::string_view ns);

  [[nodiscard]] std::vector<std::shared_ptr<Informer>> informers();

  /// Makes the informers that are waiting for their kind to be served check again now.
  void retry_now();
  /// Makes each informer relist if its latest list began before `time`.
  void relist_if_older_than(os::Instant time);

 private:
  struct Running;

  std::vector<std::shared_ptr<Running>> all();

  std::optional<Scheduler> scheduler_;
  std::atomic<os::Instant> last_restore_;
  const std::optional<Reflector::Deps> deps_;
  std::mutex mutex_;
  std::map<WatchSpec, std::weak_ptr<Running>> running_;
};

}  // namespace davit::cache
