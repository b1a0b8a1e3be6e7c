#pragma once

#include <davit/descriptor.hpp>

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

struct Command {
  /// The program's path, then its arguments.
  std::vector<std::string> words;
  /// Laid over the test's own environment, from which every way to find a real cluster has been removed.
  std::map<std::string, std::string> environment;
  /// The working directory, if not the test's.
  std::string directory;
  /// Sent if the thread that started the process ends first, as when the test is killed.
  int orphan_signal = SIGKILL;
};

/// A child process with its output captured. Destroying it kills it, and whatever it started.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// All that it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  void write_input(std::string_view text) const;
  void close_input();
  void signal(int number) const;

  /// The exit status, or 128 plus the signal that ended it. Nothing if it still runs after `patience`.
  [[nodiscard]] std::optional<int> wait(std::chrono::milliseconds patience = std::chrono::seconds(60)) const;
  [[nodiscard]] bool running() const { return !wait({}); }

 private:
  Descriptor input_;
  Descriptor out_;
  Descriptor err_;
  pid_t pid_ = -1;
};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Finished& finished);

/// Runs a command with no input. Throws, with its output, if it has not ended after `patience`.
Finished run(const Command& command, std::chrono::milliseconds patience = std::chrono::seconds(60));

}  // namespace davit::test
