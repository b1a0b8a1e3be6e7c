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

/// The crashes that plugins have caused in earlier runs, and what follows from them. A plugin is known by its
/// fingerprint, so other code or another config starts with a clean record. Safe from any thread.
class CrashLedger {
 public:
  static constexpr std::size_t crashes_to_hold_back = 2;
  static constexpr std::size_t crashes_to_quarantine = 3;
  static constexpr std::chrono::minutes quarantine_window{10};

  /// One controller's key.
  struct Subject {
    std::string fingerprint;
    /// Empty outside a reconcile, and once the key has been reconciled with no crash.
    std::string controller;
    Key key;

    bool operator==(const Subject&) const = default;
  };
  struct Crash {
    Time time;
    Subject subject;
    std::string object_version;
  };

  /// Reads the lines that `report_crashes` has written, and passes over any other.
  explicit CrashLedger(std::string file);

  [[nodiscard]] bool empty() const noexcept { return empty_; }
  [[nodiscard]] std::vector<Crash> crashes_of(std::string_view fingerprint) const;
  [[nodiscard]] bool is_quarantined(std::string_view fingerprint) const;
  /// Whether the key has crashed the host often enough, the last time with its object at that version.
  [[nodiscard]] bool holds_back(const Subject& subject, std::string_view object_version) const;

  /// The key has been reconciled with no crash. Its crashes still count against the plugin.
  void absolve(const Subject& subject);
  /// Ends a quarantine by forgetting as few crashes as it can, so that one more may bring it back.
  void parole(std::string_view fingerprint);
  /// Forgets every other plugin.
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
