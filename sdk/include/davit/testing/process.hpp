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
  /// These variables are added to the test's own environment, from which all that could lead to a real
  /// cluster have been removed.
  std::map<std::string, std::string> environment;
  /// The working directory. If it is empty, the test's is used.
  std::string directory;
  /// The signal that the process gets if the thread that started it ends first, as when the test is killed.
  int orphan_signal = SIGKILL;
};

/// A child process whose output is captured. The destructor kills it and its process group.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// These return all that the process has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  void write_input(std::string_view text) const;
  void close_input();
  void signal(int number) const;

  /// Returns the exit status, or 128 plus the signal that ended the process. Returns nothing if it still runs
  /// after `timeout`.
  [[nodiscard]] std::optional<int> wait(std::chrono::milliseconds timeout = std::chrono::seconds(60)) const;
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

/// Runs a command with no input. Throws, with its output, if it has not ended after `timeout`.
Finished run(const Command& command, std::chrono::milliseconds timeout = std::chrono::seconds(60));

}  // namespace davit::test
