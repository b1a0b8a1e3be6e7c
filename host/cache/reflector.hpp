#pragma once

#include "api/request.hpp"
#include "os/backoff.hpp"
#include "os/cancel_scope.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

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
  /// A watch that is still open this long after its timeout is considered dead.
  os::Duration grace = std::chrono::seconds(5);
  /// A watch that ends sooner than this without any event counts as a failure.
  os::Duration shortest = std::chrono::seconds(1);
  /// How often handlers are given every object again, with a jitter of 10%.
  os::Duration resync = std::chrono::hours(10);
};

/// Keeps an informer up to date by list and watch, on its own thread, until it is destroyed. It retries
/// forever.
class Reflector {
 public:
  /// All reflectors share `last_restore`, which is when one of them last detected a restore of etcd.
  Reflector(Informer& informer, api::Client& client, api::Discovery& discovery, const WatchTiming& timing,
            std::atomic<os::Instant>& last_restore);

  /// If the reflector is waiting for its kind to be served, makes it check again now.
  void retry_now();
  /// Makes the reflector relist at once, unless its latest list began at `time` or later.
  void relist_if_older_than(os::Instant time);

 private:
  void run(const os::CancelScope& scope);
  std::stop_source begin_round();
  void list_and_watch(const os::CancelScope& scope);
  void list(const api::Resource& resource, const os::CancelScope& scope);
  void watch(const api::Resource& resource, const os::CancelScope& scope);
  void resync_if_due();
  void recover(const Error& error, const os::CancelScope& scope);
  void wait_for_kind(const os::CancelScope& scope);

  Informer& informer_;
  api::Client& client_;
  api::Discovery& discovery_;
  const WatchTiming timing_;
  std::atomic<os::Instant>& last_restore_;
  os::Backoff backoff_;
  std::string last_resource_version_;
  bool must_list_ = true;
  /// True if the last watch ended in a way that a restore of etcd could have caused.
  bool was_interrupted_ = false;
  os::Instant next_resync_;
  bool failing_ = false;
  bool kind_missing_ = false;

  std::mutex mutex_;
  std::condition_variable_any nudge_;
  bool nudged_ = false;
  /// Requesting a stop ends the list, watch or wait that is in progress.
  std::stop_source round_;
  /// Only the reflector's thread changes this, so that thread may read it without the lock.
  os::Instant list_began_;
  os::Instant oldest_allowed_list_ = os::Instant::min();
  std::jthread thread_;
};

}  // namespace davit::cache
