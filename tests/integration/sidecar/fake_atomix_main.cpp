// Runs `FakeAtomix` in a container: as a broker, or with the argument ":PORT" as a driver. It prints the
// method of each call.

#include "fake_atomix.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

int main(int count, char** words) {
  // A container's first process ignores every signal for which it has no handler.
  std::signal(SIGTERM, [](int) { ::_exit(0); });
  davit::test::FakeAtomix fake("0.0.0.0", {count > 1 ? std::stoi(words[1] + 1) : 5678});
  fake.intercept([](const davit::test::FakeAtomix::Call& call) {
    std::puts(call.method.c_str());
    return std::fflush(stdout);
  });
  for (;;) ::pause();
}
