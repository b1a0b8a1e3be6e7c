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

/// What one instance of a plugin has cost. Safe from any thread.
class Account {
 public:
  static constexpr auto verbs =
      std::to_array<std::string_view>({"get", "list", "create", "update", "patch", "delete"});

  /// That of the calling thread so far.
  static std::chrono::nanoseconds thread_cpu_time() noexcept;

  void add_cpu(std::chrono::nanoseconds spent) noexcept { cpu_nanoseconds_ += spent.count(); }
  /// `verb` is one of `verbs`.
  void count_call(std::string_view verb);

  [[nodiscard]] double cpu_seconds() const noexcept { return static_cast<double>(cpu_nanoseconds_) / 1e9; }
  [[nodiscard]] std::uint64_t calls() const noexcept;

  struct Labels {
    std::string plugin;
    std::string version;
    bool quarantined = false;
  };
  /// The registration must not outlive the account.
  os::Cleanup expose(telemetry::Metrics& metrics, const Labels& labels) const;

 private:
  std::atomic<std::int64_t> cpu_nanoseconds_ = 0;
  std::array<std::atomic<std::uint64_t>, verbs.size()> calls_{};
};

}  // namespace davit::bridge
