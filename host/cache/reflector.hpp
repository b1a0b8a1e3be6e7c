#pragma once

#include "api/request.hpp"
#include "cache/scheduler.hpp"
#include "os/backoff.hpp"
#include "os/cancel_scope.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

namespace davit {
class Error;
}

namespace davit::api {
class Client;
class Discovery;
}  // namespace davit::api

namespace davit::cache {

class Informer;

struct WatchTiming {
  os::Backoff::Policy backoff;
  /// How often to check whether a kind that is not served has appeared.
  os::Duration poll = std::chrono::seconds(10);
  /// The API server is asked to end each watch after a random time between this and twice this.
  std::chrono::seconds timeout = std::chrono::minutes(5);
  /// How long the API server may take to accept a watch.
  os::Duration accept = std::chrono::seconds(60);
  /// A watch that is still open this long after its timeout is considered dead.
  os::Duration grace = std::chrono::seconds(5);
  /// A watch that ends sooner than this without any event counts as a failure.
  os::Duration shortest = std::chrono::seconds(1);
  /// How often handlers are given every object again, with a jitter of 10%.
  os::Duration resync = std::chrono::hours(10);
};

/// Keeps an informer up to date by list and watch, until it is destroyed. It retries forever.
///
/// It works in rounds: a list if one is needed, and then one watch. It has a thread of the scheduler only
/// while it lists, opens the watch or delivers events. Each of those stages has its own queue, which is
/// shared only with the same cache in other namespaces. So a list that hangs delays no watch and no other
/// kind.
class Reflector {
 public:
  /// What all reflectors share. It must outlive them.
  struct Deps {
    api::Client& client;
    api::Discovery& discovery;
    Scheduler& scheduler;
    WatchTiming timing;
    /// When a reflector last detected a restore of etcd.
    std::atomic<os::Instant>& last_restore;
  };

  Reflector(Informer& informer, const Deps& deps);
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;
  ~Reflector();

  /// If the reflector is waiting for its kind to be served, makes it check again now.
  void retry_now();
  /// Makes the reflector relist at once, unless its latest list began at `time` or later.
  void relist_if_older_than(os::Instant time);

 private:
  enum class Stage : std::uint8_t { Waiting, Listing, Opening, Watching };
  using Next = Scheduler::Next;
  struct OpenWatch;

  Next step();
  Next enter(Stage stage, os::Instant at = os::Instant::min());
  [[nodiscard]] std::string queue_of(Stage stage) const;

  Next begin_round_if_due();
  Next begin_round();
  Next list_or_check_version();
  void list();
  Next open_watch();
  Next deliver_events();
  Next end_watch(bool broken);
  const api::Resource& resource();

  Next recover(const Error& failure);
  Error consult_discovery(const Error& not_found);
  Next wait_for_kind();
  Next wait(os::Duration delay);

  Informer& informer_;
  const Deps& deps_;
  /// Describes the cache without its namespace.
  const std::string family_;

  // Only the steps use the members below, and they run one at a time.
  Stage stage_ = Stage::Waiting;
  /// This ends when the round must be abandoned.
  os::CancelScope scope_;
  std::shared_ptr<const api::Resource> resource_;
  std::unique_ptr<OpenWatch> watch_;
  os::Backoff backoff_;
  os::Instant next_round_ = os::Instant::min();
  std::string last_resource_version_;
  bool must_list_ = true;
  /// True if the last watch ended in a way that a restore of etcd could have caused.
  bool was_interrupted_ = false;
  os::Instant next_resync_;
  bool failing_ = false;
  bool kind_missing_ = false;
  bool polling_for_kind_ = false;

  std::atomic<bool> nudged_ = false;
  std::mutex mutex_;
  bool stopping_ = false;
  /// Requesting a stop ends `scope_`.
  std::stop_source round_;
  /// Only the steps change this, so they may read it without the lock.
  os::Instant list_began_;
  os::Instant oldest_allowed_list_ = os::Instant::min();
  Scheduler::Task task_;
};

}  // namespace davit::cache
