#pragma once

#include "events/event_correlator.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace davit::api {
class Client;
}

namespace davit::events {

/// Writes Events in the background. It drops an Event rather than block a controller. This class is
/// thread-safe.
class EventRecorder {
 public:
  struct Options {
    std::size_t queue_limit = 1000;
    int tries = 12;
    os::Duration retry_delay = std::chrono::seconds(10);
  };

  EventRecorder(api::Client& client, const Options& options);

  /// Queues an Event without blocking. If the queue is full, the Event is dropped.
  void record(const EventInput& input);

  /// Waits until nothing is left to write. Returns false if the scope ends first.
  bool flush(const os::CancelScope& scope);

 private:
  struct Queued {
    EventCorrelator::Write write;
    std::function<void()> before_send;
  };

  void run(const os::CancelScope& scope);
  void deliver(const Queued& queued, const os::CancelScope& scope);
  void send(const Queued& queued, const os::CancelScope& scope);

  api::Client& client_;
  const Options options_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  EventCorrelator correlator_;
  std::deque<Queued> queue_;  // The first Event in the queue is the one being written.
  std::jthread thread_;
};

}  // namespace davit::events
