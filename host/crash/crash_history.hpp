#pragma once

#include <davit/key.hpp>
#include <davit/time.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace davit::crash {

/// The crashes that plugins caused in earlier runs of the host, and the quarantines that follow from them. A
/// plugin is identified by its fingerprint, so new code or a new config starts with no crashes. This class is
/// thread-safe.
class CrashHistory {
 public:
  static constexpr std::size_t crashes_to_quarantine_key = 2;
  static constexpr std::size_t crashes_to_quarantine_plugin = 3;
  static constexpr std::chrono::minutes quarantine_window{10};

  /// Identifies the plugin, controller and key that a crash happened in.
  struct CrashKey {
    std::string fingerprint;
    /// This is empty for a crash outside a reconcile, and once the key has been reconciled without a crash.
    std::string controller;
    Key key;

    bool operator==(const CrashKey&) const = default;
  };
  struct Crash {
    Time time;
    CrashKey crash_key;
    std::string object_version;
  };

  /// Reads the lines that `report_crashes` has written to `file`, and ignores any other line.
  explicit CrashHistory(std::string file);

  [[nodiscard]] bool empty() const noexcept { return empty_; }
  [[nodiscard]] std::vector<Crash> crashes_of(std::string_view fingerprint) const;
  [[nodiscard]] bool is_quarantined(std::string_view fingerprint) const;
  /// Returns whether the key has crashed the host often enough to be skipped. A new resourceVersion of its
  /// object lifts that.
  [[nodiscard]] bool is_key_quarantined(const CrashKey& crash_key, std::string_view object_version) const;

  /// Call this when the key has been reconciled without a crash. Its crashes still count against the plugin.
  void clear_key(const CrashKey& crash_key);
  /// Ends a plugin's quarantine by forgetting as few crashes as possible, so that one more crash restores it.
  void lift_quarantine(std::string_view fingerprint);
  /// Forgets the crashes of all plugins except those with these fingerprints.
  void keep_only(const std::set<std::string>& fingerprints);

 private:
  using Crashes = std::vector<Crash>;

  void change(const std::function<bool(Crashes&)>& edit);

  const std::string file_;
  mutable std::mutex mutex_;
  Crashes crashes_;
  std::atomic<bool> empty_ = true;
};

}  // namespace davit::crash
