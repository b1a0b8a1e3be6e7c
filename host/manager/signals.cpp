#include "manager/signals.hpp"

#include "os/file.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>

namespace davit::manager {

void exit_at_once(std::string_view reason) noexcept {
  log::error("exiting at once", {{"reason", reason}});
  std::_Exit(1);
}

Signals::Signals(os::Duration timeout) : timeout_(timeout), wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  sigset_t handled{};
  ::sigemptyset(&handled);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&handled, number);
  ::pthread_sigmask(SIG_BLOCK, &handled, nullptr);
  // A write to one of a plugin's own sockets or pipes must not be able to kill the process.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  signals_ = Descriptor(::signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_ || !wake_)
    throw Error(Code::Failed, concat("cannot watch for signals: ", os::error_text(errno)));
  thread_ = std::jthread([this](const std::stop_token& over) { watch(over); });
}

Signals::~Signals() {
  thread_.request_stop();
  ::eventfd_write(wake_.get(), 1);
}

void Signals::request_shutdown() {
  requested_.request_stop();
  ::eventfd_write(wake_.get(), 1);
}

bool Signals::wait_for_hangup(os::Duration timeout) {
  std::unique_lock lock(mutex_);
  running().within(timeout).wait(hangup_came_, lock, [this] { return hung_up_; });
  return std::exchange(hung_up_, false);
}

void Signals::watch(const std::stop_token& over) {
  os::name_thread("signals");
  std::optional<os::Instant> began;
  bool signalled = false;
  while (!over.stop_requested()) {
    if (!began && requested_.stop_requested()) began = os::Clock::now();
    if (began && os::Clock::now() - *began >= timeout_) {
      exit_at_once(concat("shutting down took longer than ", format_duration(timeout_)));
    }

    constexpr int clock_check_ms = 50;
    std::array<pollfd, 2> sources{
        {{.fd = signals_.get(), .events = POLLIN}, {.fd = wake_.get(), .events = POLLIN}}};
    ::poll(sources.data(), sources.size(), began ? clock_check_ms : -1);
    eventfd_t ignored = 0;
    ::eventfd_read(wake_.get(), &ignored);

    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) != sizeof signal) continue;
    if (signal.ssi_signo == SIGHUP) {
      const std::scoped_lock lock(mutex_);
      hung_up_ = true;
      hangup_came_.notify_one();
    } else if (std::exchange(signalled, true)) {
      exit_at_once("a second signal");
    } else {
      requested_.request_stop();
    }
  }
}

}  // namespace davit::manager
