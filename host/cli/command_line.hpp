#pragma once

namespace davit::cli {

/// Runs one command, and returns the exit status: 0 for success, 1 for a failure, and 2 for wrong usage or an
/// invalid config.
int run_command_line(int argc, const char* const* argv) noexcept;

}  // namespace davit::cli
