// A broker, or with the argument ":PORT" a driver, for a container. It prints each call's method.

#include "fake_atomix.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

int main(int count, char** words) {
  // A container's first process gets only the signals that it handles.
  std::signal(SIGTERM, [](int) { ::_exit(0); });
  davit::test::FakeAtomix stand_in("0.0.0.0", {count > 1 ? std::stoi(words[1] + 1) : 5678});
  stand_in.set_hook([](const davit::test::FakeAtomix::Call& call) {
    std::puts(call.method.c_str());
    return std::fflush(stdout);
  });
  for (;;) ::pause();
}
