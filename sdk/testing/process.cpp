#include <davit/testing/process.hpp>

#include "internal.hpp"

#include <davit/text.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace davit::test {
namespace {

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// Output goes to a file, because a pipe that nobody reads would block the child.
Descriptor capture() {
  Descriptor file(checked(::memfd_create("output", MFD_CLOEXEC), "memfd_create"));
  checked(::fcntl(file.get(), F_SETFL, O_APPEND), "fcntl");
  return file;
}

std::string captured(const Descriptor& file) {
  return detail::read_file(concat("/proc/self/fd/", file.get()));
}

std::vector<std::string> environment_of(const Command& command) {
  std::map<std::string, std::string> variables = command.environment;
  variables.insert({{"KUBECONFIG", "/dev/null"}, {"NO_PROXY", "*"}, {"no_proxy", "*"}});
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name.starts_with("KUBERNETES_SERVICE_") || name == "POD_NAMESPACE" || name == text) continue;
    variables.emplace(name, text.substr(name.size() + 1));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(concat(name, "=", value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(const Command& command) : out_(capture()), err_(capture()) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = environment_of(command);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(variables);
  checked(::access(argv[0], X_OK), argv[0]);

  // The input is a socket, because a write to a socket can be told not to raise SIGPIPE.
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  input_ = Descriptor(ends[0]);
  const Descriptor child_input(ends[1]);

  const pid_t parent = ::getpid();
  pid_ = checked(::fork(), "fork");
  // Both the parent and the child set the child's process group, since either may run first.
  ::setpgid(pid_, pid_);
  if (pid_ != 0) return;

  // A shell that starts the test in the background leaves SIGINT ignored, and exec would keep that.
  const bool ready = std::signal(SIGINT, SIG_DFL) != SIG_ERR && std::signal(SIGPIPE, SIG_DFL) != SIG_ERR &&
                     ::prctl(PR_SET_PDEATHSIG, command.orphan_signal) == 0 && ::getppid() == parent &&
                     ::dup2(child_input.get(), STDIN_FILENO) >= 0 && ::dup2(out_.get(), STDOUT_FILENO) >= 0 &&
                     ::dup2(err_.get(), STDERR_FILENO) >= 0 &&
                     (command.directory.empty() || ::chdir(command.directory.c_str()) == 0);
  ::close_range(STDERR_FILENO + 1, std::numeric_limits<unsigned>::max(), 0);
  if (ready) ::execve(argv[0], argv.data(), envp.data());
  ::_exit(127);
}

Process::~Process() {
  ::kill(-pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::string Process::out() const {
  return captured(out_);
}

std::string Process::err() const {
  return captured(err_);
}

void Process::write_input(std::string_view text) const {
  checked(::send(input_.get(), text.data(), text.size(), MSG_NOSIGNAL), "send");
}

void Process::close_input() {
  input_ = {};
}

void Process::signal(int number) const {
  checked(::kill(pid_, number), "kill");
}

std::optional<int> Process::wait(std::chrono::milliseconds timeout) const {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (true) {
    // Only the destructor reaps the child, so that its process ID cannot be reused before then.
    siginfo_t info{};
    checked(::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT), "waitid");
    if (info.si_pid != 0) return info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "exit status " << finished.status << "\nstandard output:\n"
                << finished.out << "standard error:\n"
                << finished.err;
}

Finished run(const Command& command, std::chrono::milliseconds timeout) {
  Process process(command);
  process.close_input();
  const std::optional<int> status = process.wait(timeout);
  if (!status) {
    throw std::runtime_error(
        concat(join(command.words, " "), " did not end:\n", process.out(), process.err()));
  }
  return {*status, process.out(), process.err()};
}

}  // namespace davit::test
