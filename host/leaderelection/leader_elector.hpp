#pragma once

#include "client/named_object.hpp"
#include "leaderelection/lease_observer.hpp"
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
#include <utility>

namespace davit::leaderelection {

/// Competes for a Lease and then renews it, on its own thread. This class is thread-safe.
class LeaderElector {
 public:
  struct Options {
    std::string ns;
    std::string name;
    std::string identity;
    os::Duration lease_duration = std::chrono::seconds(15);
    os::Duration renew_deadline = std::chrono::seconds(10);
    os::Duration retry_period = std::chrono::seconds(2);
    /// Whether the Role of the same name owns the Lease. See `client::OwnerRefSetter`.
    bool owned_by_role = false;
    /// Whether the Lease is another program's. The elector then never creates it, and writes only its spec.
    bool borrowed = false;
  };
  /// What the last attempt to acquire or renew the Lease found.
  struct Observation {
    /// This is empty if the Lease is free or missing.
    std::string holder;
    /// Why the Lease cannot be acquired even when it is free. It is empty if there is no problem.
    std::string problem;
  };
  /// Is called on the elector's thread when leadership is lost. This elector never regains it.
  using OnLoss = std::function<void(std::string_view why)>;

  /// Give the elector its own client, so that a renewal is never queued behind other writes.
  LeaderElector(api::Client& client, Options options, OnLoss on_loss);

  /// Reads the Lease once, and ignores errors. If the Lease is free and stays unchanged until this elector
  /// acquires it, `vacant_since` returns the time of this read. Calling this is optional, and must come
  /// before `start`.
  void read_before_start(const os::CancelScope& scope);
  void start();
  /// Returns false if the scope ends first.
  bool wait_until_leading(const os::CancelScope& scope);
  [[nodiscard]] bool leading();
  /// For the leader, returns a time by which every earlier leader had stopped writing.
  [[nodiscard]] os::Instant vacant_since();
  [[nodiscard]] Observation observation();
  [[nodiscard]] const Options& options() const noexcept { return options_; }

  /// Makes each later write of the Lease set this annotation. A leader writes a new value at once.
  void set_annotation(std::string key, std::string value);
  /// Waits until this elector has written the Lease with that annotation. Returns false if the scope ends
  /// first.
  bool wait_until_annotated(const os::CancelScope& scope);

  /// Throws if this process was the leader and may no longer be. Call it just before each write, because a
  /// process that was paused has not noticed its loss yet.
  void check_still_leader();

  /// Stops competing, and releases the Lease if this process still holds it. Call this only once no reconcile
  /// is running.
  void release(const os::CancelScope& scope);

 private:
  enum class State : std::uint8_t { Candidate, Leader, Lost, Released };

  using Annotation = std::pair<std::string, std::string>;

  void run(const os::CancelScope& scope);
  bool acquire(const os::CancelScope& scope);
  void keep_renewing(const os::CancelScope& scope);
  bool wait_for_next_renewal(const os::CancelScope& term);
  bool try_acquire_or_renew(Json lease, const os::CancelScope& scope);
  bool is_available(const Json& lease);
  void note_problem(std::string problem);
  [[nodiscard]] std::string title() const;
  void note_vacancy(const Json& lease);
  [[nodiscard]] Json with_this_holder(Json lease) const;
  [[nodiscard]] os::Duration request_timeout() const;
  Json read(const os::CancelScope& scope);
  void write(const Json& lease, const os::CancelScope& scope);

  api::Client& client_;
  const Options options_;
  const OnLoss on_loss_;
  const client::NamedObject lease_;

  // Only the elector's thread uses the next three members.
  LeaseObserver observer_;
  bool has_written_ = false;
  /// The resourceVersion that the Lease had at `vacant_since_`. It is the empty string if the Lease did not
  /// exist.
  std::optional<std::string> vacant_version_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_ = State::Candidate;
  os::Instant lead_ends_;
  os::Instant vacant_since_;
  Observation observation_;
  Annotation annotation_;
  bool annotation_has_changed_ = false;
  /// This is empty while a write of another value is in flight or has failed, since it may have taken effect.
  std::optional<Annotation> written_annotation_;
  std::jthread thread_;
};

}  // namespace davit::leaderelection
