#pragma once

#include <davit/context.hpp>

#include <string>
#include <vector>

namespace nodeagent {

/// The standard output of a program that succeeds, which is found on PATH and run with no shell. Unless
/// `root_fd` is negative, that folder is its root. It is killed if the pass ends first.
std::string run_command(davit::Context& ctx, std::vector<std::string> command, int root_fd);

}  // namespace nodeagent
