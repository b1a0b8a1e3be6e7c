#pragma once

#include "manager/file_watch.hpp"
#include "manager/plugin_set.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <davit/json.hpp>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace davit::telemetry {
class Metrics;
}

namespace davit::manager {

class Signals;

/// Implements the hidden command `try`, which test-loads a config in a child process. Returns what that
/// command prints.
std::string try_config(const std::string& file);

/// Reloads the config when a file changes or SIGHUP arrives, and reports the outcome.
class Reloader {
 public:
  struct Callbacks {
    /// Switches to these plugins, or throws having changed nothing. Returns the names of the old plugins that
    /// would not stop.
    std::function<std::vector<std::string>(PluginSet)> apply;
    /// Is called about once a second. Returns whether a reload is needed.
    std::function<bool()> supervise;
  };

  /// `files` must have been watching since before `running` was read from `file`.
  Reloader(std::string file, FileWatch files, const config::Config& running, telemetry::Metrics& metrics);

  /// Runs the reload loop, and returns when the host is to shut down.
  void run(Signals& signals, const Callbacks& callbacks);

  /// Any thread may call this.
  [[nodiscard]] Json status() const;

 private:
  void reload(const Callbacks& callbacks, const os::CancelScope& scope);
  PluginSet load(const os::CancelScope& scope);
  void note(const std::string& error, const std::vector<std::string>& needing_restart);

  const std::string file_;
  FileWatch files_;
  const config::Config& running_;
  os::Instant retry_at_ = os::Instant::max();
  os::Instant quiet_until_;

  mutable std::mutex mutex_;
  Json status_;
  prometheus::Registry series_;
  prometheus::Family<prometheus::Counter>& reloads_;
  prometheus::Gauge& successful_;
  prometheus::Gauge& restart_needed_;
  os::Cleanup exposed_;
};

}  // namespace davit::manager
