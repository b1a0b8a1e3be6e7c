#pragma once

#include <davit/context.hpp>

#include <string>
#include <vector>

namespace nodeagent {

/// Runs a program from PATH, with no shell, and returns its standard output. Throws unless it exits with
/// status 0. If `root_fd` is not negative, the program runs in a chroot to that directory. The program is
/// killed if `ctx` is cancelled.
std::string run_command(davit::Context& ctx, std::vector<std::string> command, int root_fd);

}  // namespace nodeagent
