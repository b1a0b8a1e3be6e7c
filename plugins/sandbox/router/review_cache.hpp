#pragma once

#include "sandbox/router/authorizer.hpp"
#include "sandbox/router/recent_map.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sandbox::router {

/// Returns the user that a TokenReview's status names, or null unless the token is valid for one of
/// `audiences`. If there are none, it must be valid for the API server.
const davit::Json& authenticated_user(const davit::Json& status, std::span<const std::string> audiences);

/// Reviews of tokens that the API server has accepted lately have their own queue and limits, so that made-up
/// tokens cannot delay them.
enum class ReviewQueue : std::uint8_t { KnownToken, NewToken };

/// What the API server is asked.
struct Review {
  std::string token;
  std::string digest;
  /// This is empty if only the token is reviewed, and not its user's access to a Sandbox.
  davit::Key sandbox;
};

/// The verdicts of recent reviews, and the reviews that are pending. Both are bounded. This class takes no
/// lock and reads no clock.
class ReviewCache {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// An allowed caller is reviewed again in the background after the first of these, and stays allowed until
  /// the second. Any other verdict lasts for the third.
  static constexpr std::chrono::seconds renewal_age{20};
  static constexpr std::chrono::seconds allowed_lifetime{30};
  static constexpr std::chrono::seconds denied_lifetime{2};
  /// These limit the pending reviews in each queue, and those that one client address has there.
  static constexpr std::size_t max_pending = 1024;
  static constexpr std::size_t max_pending_per_ip = 256;

  struct Lookup {
    Verdict verdict = Verdict::Pending;
    /// Names the review. It has the token's digest, and never the token.
    std::string id;
    /// If this is set, a review was added, and the caller must enqueue it in that queue.
    std::optional<ReviewQueue> added;
  };

  /// Each queue lets at most `max_waiting` requests wait for its reviews.
  explicit ReviewCache(std::size_t max_waiting);

  Lookup look_up(const Caller& caller, std::string_view digest, const davit::Key& sandbox, Instant now);

  /// Returns a pending review, or nothing if it has finished.
  [[nodiscard]] std::optional<Review> pending(std::string_view id) const;
  void finish(const std::string& id, Verdict verdict, Instant now);

  /// Forgets the verdicts and tokens that have not been used since the previous call.
  void age();

 private:
  struct Result {
    Verdict verdict = Verdict::Unavailable;
    Instant reached;
  };
  struct PendingReview {
    Review review;
    std::string ip;
    ReviewQueue queue = ReviewQueue::NewToken;
    std::size_t waiting = 0;
  };
  struct QueueLoad {
    std::size_t pending = 0;
    std::size_t waiting = 0;
    StringMap<std::size_t> pending_by_ip;
  };

  /// Returns the pending review for `lookup`, and adds it if necessary. Returns null if its queue is full.
  PendingReview* start(Lookup& lookup, const Caller& caller, std::string_view digest,
                       const davit::Key& sandbox);
  QueueLoad& load_of(ReviewQueue queue) { return loads_.at(static_cast<std::size_t>(queue)); }

  std::size_t max_waiting_;
  // Denials are kept apart, so that they cannot evict the callers that are allowed.
  RecentMap<Instant> allowed_;
  RecentMap<Result> denied_;
  RecentMap<bool> known_digests_;
  StringMap<PendingReview> pending_;
  std::array<QueueLoad, 2> loads_;
};

}  // namespace sandbox::router
