#pragma once

#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace davit::os {

struct Command {
  /// The program is looked up in PATH unless it contains a "/". No shell interprets it or its arguments.
  std::string program;
  std::vector<std::string> arguments;
  /// These variables are added to this process's environment.
  std::map<std::string, std::string> environment;
  std::size_t max_output_bytes = std::size_t{1} << 20U;
};

class ProgramNotFound : public Error {
 public:
  explicit ProgramNotFound(const std::string& message) : Error(Code::Failed, message) {}
};

/// Runs a program until it exits, and returns its standard output. The program has no input, shares the
/// host's standard error, and inherits no other descriptor and no blocked or ignored signal.
///
/// Throws `Error` unless the program exits with status 0. If the scope ends or the output is too long, the
/// program's whole process group is killed. Error messages name the program, and never its arguments or
/// output.
std::string run(const Command& command, const CancelScope& scope);

}  // namespace davit::os
