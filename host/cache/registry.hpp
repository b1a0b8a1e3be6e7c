#pragma once

#include "cache/informer.hpp"
#include "cache/reflector.hpp"
#include "cache/watch_spec.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace davit::cache {

/// The host's running informers, one for each distinct spec. Safe from any thread.
class Registry {
 public:
  Registry(api::Client& client, api::Discovery& discovery, const WatchTiming& timing = {})
      : client_(client), discovery_(discovery), timing_(timing) {}

  /// The informer for a spec. It runs until its last user lets go.
  std::shared_ptr<Informer> acquire(const WatchSpec& spec);

  /// Those whose objects a write to that resource and namespace can change.
  std::vector<std::shared_ptr<Informer>> covering(const api::Resource& resource, std::string_view ns);

  [[nodiscard]] std::vector<std::shared_ptr<Informer>> informers();

  /// Tells informers that wait for their kind that it may have arrived.
  void look_again();
  /// Has each informer list again whose latest list began before `time`.
  void relist_if_older_than(os::Instant time);

 private:
  struct Running;

  std::vector<std::shared_ptr<Running>> all();

  api::Client& client_;
  api::Discovery& discovery_;
  const WatchTiming timing_;
  std::atomic<os::Instant> last_restore_;
  std::mutex mutex_;
  std::map<WatchSpec, std::weak_ptr<Running>> running_;
};

}  // namespace davit::cache
