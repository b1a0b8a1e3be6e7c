#pragma once

#include "os/cleanup.hpp"

#include <davit/error.hpp>

#include <functional>
#include <list>
#include <mutex>
#include <optional>

namespace davit::cache {

/// Whether a watch works, and those who want to hear when that changes. Safe from any thread.
class Health {
 public:
  /// Why the cache should not be relied on: it was never filled, its kind is gone, or the server forbids
  /// the watch. Other failures of a cache that has been filled only make it lag.
  [[nodiscard]] std::optional<Error> problem() const;

  /// The listener is called when the code of `problem` changes, and not once the registration has ended.
  /// It must not block or throw.
  os::Cleanup subscribe(std::function<void()> listener);

  /// A refusal stands, since the server may allow a list and forbid the watch.
  void note_listed();
  /// Returns whether that ended a refusal.
  bool note_watching();
  void note_failure(const Error& error);

 private:
  void set(std::optional<Error> problem);

  mutable std::mutex mutex_;
  std::optional<Error> problem_ = Error(Code::NotSynced, "the cache has not been filled yet");
  std::mutex listening_;
  std::list<std::function<void()>> listeners_;
};

}  // namespace davit::cache
