// The code that runs in the signal handler allocates nothing and takes no lock, since the crash may have
// corrupted the heap or left a lock held.
#include "crash/crash_report.hpp"

#include "crash/callback_info.hpp"
#include "crash/function_names.hpp"

#include <davit/descriptor.hpp>

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstring>
#include <span>
#include <utility>

namespace davit::crash {
namespace {

// The kubelet limits a termination message to this size.
constexpr std::size_t max_message_bytes = 4096;
constexpr std::size_t max_value_bytes = 3000;
constexpr std::size_t most_frames = 40;
constexpr unsigned seconds_to_report = 5;

/// A string buffer of fixed size, which drops what does not fit.
class Text {
 public:
  Text& operator<<(std::string_view text) {
    size_ += text.copy(bytes_.data() + size_, bytes_.size() - size_);
    return *this;
  }

  Text& number(std::uint64_t value, std::size_t width = 0, int base = 10) {
    std::array<char, 20> digits{};
    const std::string_view text(digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr);
    for (; width > text.size(); --width) *this << "0";
    return *this << text;
  }

  /// Appends `text` as a JSON string.
  Text& quoted(std::string_view text) {
    *this << "\"";
    for (const char byte : text.substr(0, max_value_bytes)) {
      if (byte == '"' || byte == '\\') *this << "\\";
      if (static_cast<unsigned char>(byte) < ' ') {
        (*this << "\\u").number(static_cast<unsigned char>(byte), 4, 16);
      } else {
        *this << std::string_view(&byte, 1);
      }
    }
    return *this << "\"";
  }

  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 8192> bytes_{};
  std::size_t size_ = 0;
};

using Fields = std::initializer_list<log::Field>;

// The settings are never freed, since a crash can happen during exit.
const CrashReporting* settings = nullptr;
std::atomic_flag crashed;

void write_to(int fd, std::string_view text) {
  static_cast<void>(::write(fd, text.data(), text.size()) < 0);
}

void put_time(Text& out) {
  using namespace std::chrono;
  const auto now = floor<milliseconds>(system_clock::now());
  const year_month_day date(floor<days>(now));
  const hh_mm_ss clock(now - floor<days>(now));
  const auto put = [&](auto value, std::size_t width, std::string_view after) {
    out.number(static_cast<std::uint64_t>(value), width) << after;
  };
  put(static_cast<int>(date.year()), 4, "-");
  put(static_cast<unsigned>(date.month()), 2, "-");
  put(static_cast<unsigned>(date.day()), 2, "T");
  put(clock.hours().count(), 2, ":");
  put(clock.minutes().count(), 2, ":");
  put(clock.seconds().count(), 2, ".");
  put(clock.subseconds().count(), 3, "Z");
}

void put_fields(Text& out, Fields fields, log::Format format) {
  for (const auto& [key, value] : fields) {
    if (value.empty()) continue;
    (format == log::Format::Json ? (out << ",").quoted(key) << ":" : out << " " << key << "=").quoted(value);
  }
}

void put_json_line(Text& out, Fields first, Fields second = {}) {
  put_time(out << R"({"time":")");
  put_fields(out << "\"", first, log::Format::Json);
  put_fields(out, second, log::Format::Json);
  out << "}\n";
}

// Appends a stack frame as FILE+OFFSET, which addr2line can resolve.
void put_frame(Text& out, const void* address) {
  Dl_info found{};
  if (::dladdr(address, &found) == 0 || !found.dli_fname) found = {.dli_fname = "?"};
  // A plugin is loaded from a copy in memory, so its path is a link to "/memfd:NAME (deleted)".
  std::array<char, PATH_MAX> target{};
  std::string_view name =
      ::readlink(found.dli_fname, target.data(), target.size() - 1) > 0 ? target.data() : found.dli_fname;
  name.remove_prefix(name.find_last_of("/:") + 1);
  out << name.substr(0, name.find(" (deleted)")) << "+0x";
  out.number(reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(found.dli_fbase), 0,
             16);
}

// Appends the frames from `first` outwards, each with the name of its function if that is known. `first` is
// where the signal handler returns to, so the frame after it is the one that crashed.
void put_backtrace(Text& out, const void* first) {
  std::array<void*, most_frames> all{};
  std::span<void* const> frames(all.data(), static_cast<std::size_t>(::backtrace(all.data(), all.size())));
  if (const auto found = std::ranges::find(frames, first); found != frames.end())
    frames = {found, frames.end()};

  // The callers' frames have return addresses, which lie past the end of a function whose last act is a call.
  std::array<std::uintptr_t, most_frames> addresses{};
  for (std::size_t i = 0; i < frames.size(); ++i)
    addresses[i] = reinterpret_cast<std::uintptr_t>(frames[i]) - (i > 1 ? 1 : 0);
  const auto names = function_names(std::span(addresses).first(frames.size()));

  for (std::size_t i = 0; i < frames.size(); ++i) {
    put_frame(out << (i == 0 ? "" : " "), frames[i]);
    if (i < names.size() && names[i].front() != '\0') out << " (" << names[i].data() << ")";
  }
}

Descriptor open_with_directories(const std::string& file) {
  std::array<char, PATH_MAX> directory{};
  for (std::size_t end = 1; end < std::min(file.size(), directory.size()); ++end) {
    directory[end - 1] = file[end - 1];
    if (file[end] == '/') ::mkdir(directory.data(), 0700);
  }
  return Descriptor(::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
}

// Appends the crash to the history file. Returns whether that succeeded.
bool record(const CallbackInfo& info) {
  static Text line;
  const Key none;
  const Key& key = info.key ? *info.key : none;
  put_json_line(line, {{"format", "1"},
                       {"fingerprint", info.fingerprint},
                       {"controller", info.controller},
                       {"namespace", key.ns},
                       {"name", key.name},
                       {"part", key.part},
                       {"objectVersion", info.object_version}});
  const Descriptor file = open_with_directories(settings->history_file);
  return file && ::write(file.get(), line.view().data(), line.view().size()) > 0;
}

void report(int signal, const void* first_frame) {
  static Text key;
  static Text trace;
  static Text message;
  static Text line;
  const CallbackInfo none;
  const CallbackInfo& info = CallbackInfoGuard::current() ? *CallbackInfoGuard::current() : none;
  // The crash is recorded first, since unwinding a corrupt stack can fail.
  const bool lost = CallbackInfoGuard::current() && !settings->history_file.empty() && !record(info);
  put_backtrace(trace, first_frame);

  if (const Key* const named = info.key) {
    key << named->ns << (named->ns.empty() ? "" : "/") << named->name << (named->part.empty() ? "" : "#")
        << named->part;
  }
  std::string_view what = CallbackInfoGuard::current() ? "a plugin crashed the host"
                                                       : "the host crashed outside any plugin's callback";
  if (info.blocks_shared_thread && signal == Watchdog::signal())
    what = "a plugin hung in a callback that blocks other plugins";
  const Fields fields{
      {"plugin", info.plugin},
      {"version", info.version},
      {"in", info.callback},
      {"controller", info.controller},
      {"key", key.view()},
      {"signal", ::sigabbrev_np(signal)},
      {"warning",
       lost ? "stateDir cannot be written, so this crash will not count towards a quarantine" : ""},
      {"backtrace", trace.view()}};
  put_fields(message << what, fields, log::Format::Text);

  if (settings->trial) return write_to(STDOUT_FILENO, message.view());
  if (settings->format == log::Format::Json) {
    put_json_line(line, {{"level", "error"}, {"msg", what}}, fields);
  } else {
    put_time(line);
    line << " error   " << message.view() << "\n";
  }
  write_to(STDERR_FILENO, line.view());
  const Descriptor file(::open(settings->termination_log.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (file) write_to(file.get(), message.view().substr(0, max_message_bytes));
}

void on_fatal_signal(int signal) {
  // Only the first thread to crash writes a report. It then ends the process.
  while (crashed.test_and_set()) ::pause();
  // Unwinding takes the dynamic loader's lock, which the crash may have left held, so the report has a time
  // limit.
  static_cast<void>(std::signal(SIGALRM, [](int) { ::_exit(1); }));
  ::alarm(seconds_to_report);
  report(signal, __builtin_return_address(0));
  if (settings->trial) ::_exit(0);

  static_cast<void>(std::signal(signal, SIG_DFL));
  sigset_t own{};
  ::sigaddset(&own, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  static_cast<void>(::raise(signal));
  // PID 1 of a container is not killed by a signal that it sends to itself.
  ::_exit(128 + signal);
}

}  // namespace

void report_crashes(CrashReporting reporting) {
  delete std::exchange(settings, new CrashReporting(std::move(reporting)));
  // The first call of backtrace() loads the unwinder, which allocates, so make that call now.
  void* frame = nullptr;
  ::backtrace(&frame, 1);

  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, Watchdog::signal()}) {
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace davit::crash
