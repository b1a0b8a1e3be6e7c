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

/// What the hidden command `try` does in a process of its own: loads a config, and returns what to print.
std::string try_config(const std::string& file);

/// Decides when the config is to be loaded again, loads it, and keeps the outcome.
class Reloader {
 public:
  struct Host {
    /// Takes over the plugins, or throws having changed nothing. Returns those that would not stop.
    std::function<std::vector<std::string>(PluginSet)> apply;
    /// Called about once a second. Returns whether it needs a reload.
    std::function<bool()> supervise;
  };

  /// `files` has been watching since before `running` was read from `file`.
  Reloader(std::string file, FileWatch files, const config::Config& running, telemetry::Metrics& metrics);

  /// Returns when the host is to shut down.
  void run(Signals& signals, const Host& host);

  /// Safe from any thread.
  [[nodiscard]] Json status() const;

 private:
  void reload(const Host& host, const os::CancelScope& scope);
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
