#include "nodeagent/base/command.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace nodeagent {
namespace {

struct Child {
  int output = -1;
  int root_fd = -1;
  /// If true, the program's standard error goes to `output` too, and it may write files of any size. If not,
  /// its standard error is dropped, and the size of its output is limited.
  bool is_logged = false;
};

// Runs in the child after fork. The parent has other threads, so only system calls are safe here. posix_spawn
// is not used because it cannot chroot. If the program cannot be run, errno is written to `failure`.
[[noreturn]] void exec_child(const std::vector<char*>& arguments, const Child& child, int failure) noexcept {
  sigset_t none{};
  ::sigemptyset(&none);
  const rlimit size{max_small_file_bytes, max_small_file_bytes};
  const int dev_null = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  const bool ready = ::dup2(child.output, STDOUT_FILENO) >= 0 && ::dup2(dev_null, STDIN_FILENO) >= 0 &&
                     ::dup2(child.is_logged ? child.output : dev_null, STDERR_FILENO) >= 0 &&
                     ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0 &&
                     ::signal(SIGPIPE, SIG_DFL) != SIG_ERR && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                     (child.is_logged || ::setrlimit(RLIMIT_FSIZE, &size) == 0) &&
                     (child.root_fd < 0 || (::fchdir(child.root_fd) == 0 && ::chroot(".") == 0));
  if (ready) ::execvp(arguments.front(), arguments.data());
  const int cause = errno;
  ::_exit(::write(failure, &cause, sizeof cause) < 0 ? 2 : 1);
}

/// Returns the wait status. Errors call the command `title`.
int run_child(davit::Context& ctx, std::vector<std::string> command, const Child& child,
              const std::string& title) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const OpenFile failure(::memfd_create("failure", MFD_CLOEXEC), title);
  const pid_t pid = child.output >= 0 && failure ? ::fork() : -1;
  if (pid < 0) throw errno_error("run", title);
  if (pid == 0) exec_child(arguments, child, failure.get());

  int status = 0;
  pid_t ended = 0;
  while ((ended = ::waitpid(pid, &status, WNOHANG)) == 0) {
    if (ctx.cancelled()) ::kill(pid, SIGKILL);
    constexpr useconds_t pause = 5000;
    ::usleep(pause);
  }
  if (ended < 0) throw errno_error("wait for", title);
  if (int cause = 0; ::pread(failure.get(), &cause, sizeof cause, 0) > 0)
    throw Error(Code::Failed,
                concat(quote(title), " cannot be found or run: ", std::generic_category().message(cause)));
  return status;
}

}  // namespace

std::string run_command(davit::Context& ctx, std::vector<std::string> command, int root_fd) {
  const std::string command_line = davit::join(command, " ");
  // The output goes to an in-memory file. Unlike a pipe, that need not be drained while the child runs.
  const OpenFile output(::memfd_create("output", MFD_CLOEXEC), command_line);
  const int status = run_child(ctx, std::move(command), {output.get(), root_fd}, command_line);
  if (status != 0) throw Error(Code::Failed, concat(quote(command_line), " ", describe_exit(status)));
  return output.read_all(max_small_file_bytes);
}

int run_with_output(davit::Context& ctx, const std::vector<std::string>& command, int root_fd,
                    const OpenFile& output) {
  return run_child(ctx, command, {.output = output.get(), .root_fd = root_fd, .is_logged = true},
                   command.at(0));
}

std::string describe_exit(int status) {
  return WIFSIGNALED(status) ? concat("was killed by signal ", WTERMSIG(status))
                             : concat("exited with status ", WEXITSTATUS(status));
}

}  // namespace nodeagent
