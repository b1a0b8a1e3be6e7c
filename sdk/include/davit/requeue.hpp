#pragma once

#include <davit/error.hpp>
#include <davit/result.hpp>

#include <chrono>
#include <utility>

namespace davit {

/// Runs `reconcile` and returns its result. If it throws NotFound, an object was deleted after it was read
/// from the cache, and the watch is about to report that. The key is then requeued after 1 s with no error
/// logged.
template <class Reconcile>
Result requeue_if_not_found(Reconcile&& reconcile) {
  try {
    return std::forward<Reconcile>(reconcile)();
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return requeue_after(std::chrono::seconds(1));
  }
}

}  // namespace davit
