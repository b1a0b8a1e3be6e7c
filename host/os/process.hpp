#pragma once

#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace davit::os {

struct Command {
  /// Looked up in PATH unless it holds a "/". No shell reads it or the arguments.
  std::string program;
  std::vector<std::string> arguments;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment;
  std::size_t max_output_bytes = std::size_t{1} << 20U;
};

class ProgramNotFound : public Error {
 public:
  explicit ProgramNotFound(const std::string& message) : Error(Code::Failed, message) {}
};

/// Runs a program to its end and returns its standard output. It has no input, shares our standard error, and
/// inherits no other descriptor and no blocked or ignored signal.
///
/// Throws `Error` unless it exits with status 0. If the scope ends or it writes too much, it is killed along
/// with its process group. Messages name the program, and never its arguments or output.
std::string run(const Command& command, const CancelScope& scope);

}  // namespace davit::os
