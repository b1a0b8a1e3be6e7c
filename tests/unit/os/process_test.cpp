#include "os/process.hpp"

#include <davit/descriptor.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

namespace davit::os {
namespace {

using test::fails;

Command shell(const std::string& script) {
  return {.program = "sh", .arguments = {"-c", script}};
}

TEST(Process, GetsItsArgumentsAsTheyAreAndNoInput) {
  EXPECT_EQ(run({.program = "printf", .arguments = {"[%s]", "$HOME; a b", ""}}, {}), "[$HOME; a b][]");
  EXPECT_EQ(run({.program = "cat"}, {}), "");
  EXPECT_THAT([] { run({.program = "echo", .arguments = {std::string("a\0b", 3)}}, {}); },
              fails(Code::Invalid, "NUL"));
}

TEST(Process, GetsOurEnvironmentWithItsOwnOnTop) {
  EXPECT_EQ(run({.program = "printenv", .arguments = {"PATH"}}, {}), concat(std::getenv("PATH"), "\n"));
  EXPECT_EQ(run({.program = "printenv", .arguments = {"PATH"}, .environment = {{"PATH", "a=b"}}}, {}),
            "a=b\n");
  EXPECT_THAT([] { run({.program = "true", .environment = {{"A=B", ""}}}, {}); },
              fails(Code::Invalid, "variable"));
}

TEST(Process, SaysHowItFailed) {
  EXPECT_THAT([] { run(shell("exit 3"), {}); },
              fails(Code::Failed, R"(running "sh": it exited with status 3)"));
  EXPECT_THAT([] { run(shell("kill -9 $$"), {}); }, fails(Code::Failed, "ended by signal 9"));
  EXPECT_THAT([] { run({.program = "yes"}, {}); }, fails(Code::Failed, "more than 1048576 bytes"));
  EXPECT_THROW(run({.program = "davit-no-such-program"}, {}), ProgramNotFound);
}

TEST(Process, InheritsNoSocket) {
  const Descriptor inheritable(::socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_TRUE(inheritable);
  EXPECT_EQ(run(shell(concat("test -S /proc/self/fd/", inheritable.get(), "; echo $?")), {}), "1\n");
}

TEST(Process, InheritsNoBlockedOrIgnoredSignal) {
  std::string status;
  std::jthread([&] {
    sigset_t blocked{};
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    const auto before = std::signal(SIGPIPE, SIG_IGN);
    status = run({.program = "cat", .arguments = {"/proc/self/status"}}, {});
    std::signal(SIGPIPE, before);
  }).join();
  const auto has = [&](const std::string& set, int signal) {
    return ((std::stoull(status.substr(status.find(set) + set.size()), nullptr, 16) >> (signal - 1)) & 1U) !=
           0;
  };
  EXPECT_FALSE(has("SigBlk:", SIGTERM));
  EXPECT_FALSE(has("SigIgn:", SIGPIPE));
}

TEST(Process, IsKilledWithItsChildrenWhenTheScopeEnds) {
  // The grandchild holds a named pipe open, which hangs up when it dies.
  const test::Scratch scratch;
  const std::string path = scratch.path("pipe");
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  const Descriptor pipe(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::jthread runner([&](const std::stop_token& stop) {
    const Command command{.program = "sh", .arguments = {"-c", R"((echo; sleep 60) > "$0" & wait)", path}};
    EXPECT_THAT([&] { run(command, CancelScope(stop)); }, fails(Code::Cancelled, "cancelled"));
  });
  char byte = 0;
  ASSERT_TRUE(test::eventually([&] { return ::read(pipe.get(), &byte, 1) == 1; }));
  runner = {};
  EXPECT_TRUE(test::eventually([&] { return ::read(pipe.get(), &byte, 1) == 0; }));
}

TEST(Process, ClosingItsOutputIsNotItsEnd) {
  EXPECT_THAT([] { run(shell("exec >&-; sleep 0.05; exit 4"), {}); }, fails(Code::Failed, "status 4"));
}

}  // namespace
}  // namespace davit::os
