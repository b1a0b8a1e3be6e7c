#pragma once

#include "api/adaptive_limit.hpp"
#include "api/request.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace davit::api {

/// Limits the writes in flight, because sending more than the API server can handle only makes each of them
/// slower.
///
/// A free slot goes to the plugin with the fewest writes in flight, and within it to the namespace with the
/// fewest. Equals take turns. Within a flow, the highest priority goes first, and then the earliest write.
///
/// A flow is *stalled* once one of its writes has been in flight for a second, as when a webhook hangs in its
/// namespace. Stalled flows share a second limit, so they neither take the other flows' slots nor change
/// their limit.
class WriteLimiter {
  struct Write;
  using Writes = std::list<Write>;

 public:
  /// Counts as a write in flight until it is destroyed.
  class Slot {
   public:
    Slot() = default;
    Slot(Slot&& other) noexcept { *this = std::move(other); }
    Slot& operator=(Slot&& other) noexcept;
    ~Slot();

    /// Starts measuring the write's latency, which thus leaves out the time to connect.
    void note_sent(std::string type);
    void note_outcome(AdaptiveLimit::Outcome outcome) noexcept { outcome_ = outcome; }

   private:
    friend WriteLimiter;
    Slot(WriteLimiter& limiter, Writes::iterator write) : limiter_(&limiter), write_(write) {}

    WriteLimiter* limiter_ = nullptr;
    Writes::iterator write_;
    std::string type_;
    std::optional<os::Instant> sent_;
    AdaptiveLimit::Outcome outcome_ = AdaptiveLimit::Outcome::Failed;
  };

  struct Usage {
    std::size_t limit = 0;
    std::size_t in_flight = 0;
    std::size_t waiting = 0;
  };
  struct Status {
    Usage normal;
    Usage stalled;
  };

  /// A write of this priority bypasses the limit, because the writes in flight may be waiting for it.
  static constexpr std::int32_t unlimited_priority = std::numeric_limits<std::int32_t>::max();

  /// Without `fixed_limit`, the limit follows the API server. With 0 there is no limit. The default of
  /// `stalled_after` is Kubernetes' objective for the 99th percentile of a write's latency.
  explicit WriteLimiter(std::optional<std::size_t> fixed_limit,
                        os::Duration stalled_after = std::chrono::seconds(1));
  ~WriteLimiter();

  /// Waits until the write may be sent. Throws the scope's error if the scope ends first.
  [[nodiscard]] Slot enter(const Flow& flow, std::int32_t priority, const os::CancelScope& scope);

  /// Returns the limit that applies to the flow now, or 0 if there is none.
  [[nodiscard]] std::size_t limit_for(const Flow& flow) const;
  /// Returns whether a write that shares the flow's limit is waiting, or was within the second before `now`.
  [[nodiscard]] bool has_backlog(const Flow& flow, os::Instant now) const;
  [[nodiscard]] Status status() const;

 private:
  /// What a plugin, or one of its flows, is using.
  struct Share {
    std::size_t in_flight = 0;
    /// This is higher for a share that was served more recently.
    std::uint64_t turn = 0;
  };
  struct FlowState : Share {
    std::size_t waiting = 0;
    /// This is set while the flow is stalled, to the last time that it had a stalled write.
    std::optional<os::Instant> last_stall;
  };
  using Flows = std::map<Flow, FlowState>;
  /// The state of the normal flows together, or of the stalled ones.
  struct Group {
    AdaptiveLimit adaptive;
    os::Instant last_wait = os::Instant::min();
  };

  [[nodiscard]] bool is_stalled(const Flow& flow) const;
  [[nodiscard]] std::size_t limit_of(bool stalled) const;
  os::Duration mark_stalled_flows(os::Instant now) noexcept;
  os::Duration admit_waiters(os::Instant now) noexcept;
  Writes::iterator next_waiter(bool stalled, bool only_idle_flows) noexcept;
  void admit(Writes::iterator write, std::size_t in_flight, os::Instant now) noexcept;
  void release(const Slot& slot) noexcept;
  void forget_if_idle(Flows::iterator flow, os::Instant now) noexcept;

  const std::optional<std::size_t> fixed_limit_;
  const os::Duration stalled_after_;
  mutable std::mutex mutex_;
  // Both lists are in order of arrival. Each write has a thread, so they are short enough to search.
  Writes waiting_;
  Writes in_flight_;
  std::map<std::string, Share> plugins_;
  Flows flows_;
  Group normal_;
  Group stalled_;
  std::uint64_t turns_ = 0;
};

}  // namespace davit::api
