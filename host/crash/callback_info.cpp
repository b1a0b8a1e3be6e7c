#include "crash/callback_info.hpp"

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

/// The signal stack and the watchdog's counters of a thread that runs plugin code.
class Thread {
 public:
  Thread() noexcept {
    // After a stack overflow, the signal handler needs another stack to run on. Sanitizers install their own.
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

  /// Is called on entering and on leaving a callback that blocks a shared thread, so the count is odd inside
  /// one.
  void cross() noexcept { crossings_.fetch_add(1, std::memory_order_relaxed); }

  static void signal_hung_threads() {
    const std::scoped_lock lock(all_mutex);
    for (Thread* thread = all; thread; thread = thread->next_) {
      const std::uint64_t crossings = thread->crossings_.load(std::memory_order_relaxed);
      const bool stuck = std::exchange(thread->seen_, crossings) == crossings && crossings % 2 == 1;
      thread->stuck_for_ = stuck ? thread->stuck_for_ + tick : std::chrono::seconds();
      if (thread->stuck_for_ >= Watchdog::timeout) ::pthread_kill(thread->id_, Watchdog::signal());
    }
  }

 private:
  // The list is intrusive, so that adding a thread to it cannot fail for lack of memory.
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

constinit thread_local const CallbackInfo* current_info = nullptr;

}  // namespace

CallbackInfoGuard::CallbackInfoGuard(const CallbackInfo& info) noexcept
    : info_(info), outer_(std::exchange(current_info, &info_)) {
  Thread& thread = this_thread();
  if (info_.blocks_shared_thread) thread.cross();
}

CallbackInfoGuard::~CallbackInfoGuard() {
  if (info_.blocks_shared_thread) this_thread().cross();
  current_info = outer_;
}

const CallbackInfo* CallbackInfoGuard::current() noexcept {
  return current_info;
}

int Watchdog::signal() noexcept {
  return SIGXCPU;
}

Watchdog::Watchdog()
    : thread_([](const std::stop_token& stop) {
        os::name_thread("watchdog");
        while (os::CancelScope(stop).sleep(tick)) Thread::signal_hung_threads();
      }) {}

}  // namespace davit::crash
