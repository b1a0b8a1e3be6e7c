#pragma once

#include "telemetry/log.hpp"

#include <string>

namespace davit::crash {

struct CrashReporting {
  log::Format format = log::Format::Text;
  /// The report is written to this file, if the file exists.
  std::string termination_log;
  /// A crash appends a line for `CrashHistory` to this file. The file and its directories are created only
  /// then.
  std::string history_file;
  /// True in a process that only test-loads plugins. The report then goes to standard output, and the exit
  /// status is 0.
  bool trial = false;
};

/// Installs handlers that report a fatal signal, with the thread's `CallbackInfo` and a backtrace, and then
/// end the process. Call this while no other thread runs a plugin.
void report_crashes(CrashReporting reporting);

}  // namespace davit::crash
