#include "crash/activity.hpp"

#include "os/cancel_scope.hpp"
#include "os/threads.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <utility>

namespace davit::crash {
namespace {

constexpr std::size_t signal_stack_bytes = std::size_t{128} << 10U;
constexpr std::chrono::seconds tick{2};

/// What a thread needs before it first runs a plugin's code.
class Thread {
 public:
  Thread() noexcept {
    // A handler cannot run on a stack that has overflowed. Sanitizers bring one of their own.
    stack_t present{};
    ::sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) != 0) {
      stack_ = ::mmap(nullptr, signal_stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
      const stack_t own{.ss_sp = stack_, .ss_size = signal_stack_bytes};
      if (stack_ != MAP_FAILED) ::sigaltstack(&own, nullptr);
    }
    const std::scoped_lock lock(all_mutex);
    next_ = std::exchange(all, this);
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  ~Thread() {
    if (stack_ != MAP_FAILED) {
      const stack_t none{.ss_flags = SS_DISABLE};
      ::sigaltstack(&none, nullptr);
      ::munmap(stack_, signal_stack_bytes);
    }
    const std::scoped_lock lock(all_mutex);
    Thread** link = &all;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  /// On entering and on leaving a callback that holds up others, so the count is odd inside one.
  void cross() noexcept { crossings_.fetch_add(1, std::memory_order_relaxed); }

  static void signal_those_stuck() {
    const std::scoped_lock lock(all_mutex);
    for (Thread* thread = all; thread; thread = thread->next_) {
      const std::uint64_t crossings = thread->crossings_.load(std::memory_order_relaxed);
      const bool stuck = std::exchange(thread->seen_, crossings) == crossings && crossings % 2 == 1;
      thread->stuck_for_ = stuck ? thread->stuck_for_ + tick : std::chrono::seconds();
      if (thread->stuck_for_ >= Watchdog::patience) ::pthread_kill(thread->id_, Watchdog::signal());
    }
  }

 private:
  // Linked through the threads themselves, since joining must not fail for want of memory.
  static inline std::mutex all_mutex;
  static inline Thread* all = nullptr;

  Thread* next_ = nullptr;
  const pthread_t id_ = ::pthread_self();
  void* stack_ = MAP_FAILED;
  std::atomic<std::uint64_t> crossings_ = 0;
  std::uint64_t seen_ = 0;
  std::chrono::seconds stuck_for_{};
};

Thread& this_thread() noexcept {
  thread_local Thread thread;
  return thread;
}

constinit thread_local const Activity* current_activity = nullptr;

}  // namespace

Visit::Visit(const Activity& activity) noexcept
    : activity_(activity), outer_(std::exchange(current_activity, &activity_)) {
  Thread& thread = this_thread();
  if (activity_.holds_up_others) thread.cross();
}

Visit::~Visit() {
  if (activity_.holds_up_others) this_thread().cross();
  current_activity = outer_;
}

const Activity* Visit::current() noexcept {
  return current_activity;
}

int Watchdog::signal() noexcept {
  return SIGXCPU;
}

Watchdog::Watchdog()
    : thread_([](const std::stop_token& stop) {
        os::name_thread("watchdog");
        while (os::CancelScope(stop).sleep(tick)) Thread::signal_those_stuck();
      }) {}

}  // namespace davit::crash
