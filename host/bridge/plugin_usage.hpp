#pragma once

#include "os/cleanup.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace davit::telemetry {
class Metrics;
}

namespace davit::bridge {

/// The CPU time and the API calls of one plugin instance. This class is thread-safe.
class PluginUsage {
 public:
  static constexpr auto verbs =
      std::to_array<std::string_view>({"get", "list", "create", "update", "patch", "delete"});

  /// Returns the CPU time that the calling thread has used so far.
  static std::chrono::nanoseconds thread_cpu_time() noexcept;

  void add_cpu(std::chrono::nanoseconds spent) noexcept { cpu_nanoseconds_ += spent.count(); }
  /// `verb` must be one of `verbs`.
  void count_call(std::string_view verb);

  [[nodiscard]] double cpu_seconds() const noexcept { return static_cast<double>(cpu_nanoseconds_) / 1e9; }
  [[nodiscard]] std::uint64_t calls() const noexcept;

  struct Labels {
    std::string plugin;
    std::string version;
    bool quarantined = false;
  };
  /// Adds the plugin's series to /metrics until the result is destroyed. The result must not outlive this
  /// object.
  os::Cleanup expose(telemetry::Metrics& metrics, const Labels& labels) const;

 private:
  std::atomic<std::int64_t> cpu_nanoseconds_ = 0;
  std::array<std::atomic<std::uint64_t>, verbs.size()> calls_{};
};

}  // namespace davit::bridge
