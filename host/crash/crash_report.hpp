#pragma once

#include "telemetry/log.hpp"

#include <string>

namespace davit::crash {

struct CrashReporting {
  log::Format format = log::Format::Text;
  /// Gets the report, if it exists.
  std::string termination_log;
  /// Gets a line for `CrashLedger`. It is made, with its folders, only then.
  std::string ledger;
  /// For a process that only tries plugins out: the report goes to standard output, and the status is 0.
  bool trial = false;
};

/// From now on, a fatal signal is reported with the thread's `Activity` and a backtrace, and then ends the
/// process. Call it while no other thread runs a plugin.
void report_crashes(CrashReporting reporting);

}  // namespace davit::crash
