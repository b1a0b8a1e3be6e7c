#pragma once

#include "nodeagent/base/open_file.hpp"

#include <davit/context.hpp>

#include <string>
#include <vector>

namespace nodeagent {

/// Runs a program from PATH, with no shell, and returns its standard output. Throws unless it exits with
/// status 0. If `root_fd` is not negative, the program runs in a chroot to that directory. The program is
/// killed if `ctx` is cancelled.
std::string run_command(davit::Context& ctx, std::vector<std::string> command, int root_fd);

/// Like `run_command`, but the program's standard output and standard error go to `output`, and its wait
/// status is returned. Throws only if the program cannot be run, with a message that does not show its
/// arguments.
int run_with_output(davit::Context& ctx, const std::vector<std::string>& command, int root_fd,
                    const OpenFile& output);

/// Describes a wait status, as in "exited with status 1".
std::string describe_exit(int status);

}  // namespace nodeagent
