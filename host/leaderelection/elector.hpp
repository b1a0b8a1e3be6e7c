#pragma once

#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

namespace davit::api {
class Client;
}

namespace davit::leaderelection {

/// Competes for a Lease and then keeps it, on a thread of its own. Safe from any thread.
class Elector {
 public:
  struct Options {
    std::string ns;
    std::string name;
    std::string identity;
    os::Duration lease_duration = std::chrono::seconds(15);
    os::Duration renew_deadline = std::chrono::seconds(10);
    os::Duration retry_period = std::chrono::seconds(2);
    /// See `Ownership`.
    bool owned_by_role = false;
  };
  /// Leadership is never regained, so this should end the process.
  using OnLoss = std::function<void(std::string_view why)>;

  /// Give it a client of its own, so that a renewal never waits behind other work.
  Elector(api::Client& client, Options options, OnLoss on_loss);

  /// Reads the Lease once. If it is free, and stays untouched until this elector takes it, then
  /// `vacant_since` is the time of this read. Call it before `start`, if at all. It ignores errors.
  void look_early(const os::CancelScope& scope);
  void start();
  /// Returns false if the scope ends first.
  bool wait_until_leading(const os::CancelScope& scope);
  [[nodiscard]] bool leading();
  /// For a leader, a time by which every earlier leader had stopped writing.
  [[nodiscard]] os::Instant vacant_since();

  /// Throws if this process was the leader and may no longer be. Call it just before each write: a
  /// process that was paused has not yet heard of its loss.
  void check_not_deposed();

  /// Stops competing, and frees the Lease if we still hold it. Call it once no reconcile is running.
  void release(const os::CancelScope& scope);

 private:
  enum class State : std::uint8_t { Candidate, Leader, Deposed, Retired };

  void run(const os::CancelScope& scope);
  bool acquire(const os::CancelScope& scope);
  void hold(const os::CancelScope& scope);
  bool try_claim(const os::CancelScope& scope);
  bool is_held_by_another(const Json& spec);
  void note_vacancy(const Json& lease);
  [[nodiscard]] Json claimed(Json lease) const;
  [[nodiscard]] os::Duration request_timeout() const;
  Json read(const os::CancelScope& scope);
  void write(const Json& lease, const os::CancelScope& scope);

  api::Client& client_;
  const Options options_;
  const OnLoss on_loss_;

  // Only the elector's thread uses these.
  Json observed_;
  os::Instant observed_at_;
  bool has_written_ = false;
  /// The resourceVersion that the Lease had at `vacant_since_`, which is empty if it did not exist.
  std::optional<std::string> vacant_version_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_ = State::Candidate;
  os::Instant lead_ends_;
  os::Instant vacant_since_;
  std::jthread thread_;
};

}  // namespace davit::leaderelection
