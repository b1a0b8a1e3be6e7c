#include "sandbox/router/review_cache.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace sandbox::router {
namespace {

constexpr std::size_t verdicts_per_generation = 10'000;

}  // namespace

const davit::Json& authenticated_user(const davit::Json& status, std::span<const std::string> audiences) {
  static const davit::Json nobody;
  // An authenticator that does not know audiences accepts a token whatever was asked for, and lists none.
  const bool is_for_router =
      audiences.empty() || std::ranges::any_of(status["audiences"].items(), [&](const davit::Json& audience) {
        return std::ranges::find(audiences, audience.as_string()) != audiences.end();
      });
  return status["authenticated"].as_bool() && is_for_router ? status["user"] : nobody;
}

ReviewCache::ReviewCache(std::size_t max_waiting)
    : max_waiting_(max_waiting),
      allowed_(verdicts_per_generation),
      denied_(verdicts_per_generation),
      known_digests_(verdicts_per_generation) {}

ReviewCache::Lookup ReviewCache::look_up(const Caller& caller, std::string_view digest,
                                         const davit::Key& sandbox, Instant now) {
  Lookup lookup{.id = sandbox.name.empty() ? std::string(digest)
                                           : davit::concat(digest, "/", sandbox.ns, "/", sandbox.name)};
  const Instant* const allowed = allowed_.find(lookup.id);
  const bool is_allowed = allowed != nullptr && now - *allowed < allowed_lifetime;
  if (is_allowed) {
    lookup.verdict = Verdict::Allowed;
    if (now - *allowed < renewal_age) return lookup;
  }
  // A denial beside a valid allowance is a renewal that has just failed, and it delays the next attempt.
  if (const Result* const denied = denied_.find(lookup.id);
      denied && now - denied->reached < denied_lifetime) {
    if (!is_allowed) lookup.verdict = denied->verdict;
    return lookup;
  }

  PendingReview* const review = start(lookup, caller, digest, sandbox);
  if (is_allowed) return lookup;
  if (review == nullptr || load_of(review->queue).waiting >= max_waiting_) {
    lookup.verdict = Verdict::Unavailable;
    return lookup;
  }
  ++review->waiting;
  ++load_of(review->queue).waiting;
  return lookup;
}

ReviewCache::PendingReview* ReviewCache::start(Lookup& lookup, const Caller& caller, std::string_view digest,
                                               const davit::Key& sandbox) {
  if (const auto found = pending_.find(lookup.id); found != pending_.end()) return &found->second;
  const ReviewQueue queue =
      known_digests_.find(digest) != nullptr ? ReviewQueue::KnownToken : ReviewQueue::NewToken;
  QueueLoad& load = load_of(queue);
  const auto of_ip = load.pending_by_ip.find(caller.ip);
  if (load.pending >= max_pending ||
      (of_ip != load.pending_by_ip.end() && of_ip->second >= max_pending_per_ip))
    return nullptr;

  ++load.pending;
  ++load.pending_by_ip[std::string(caller.ip)];
  lookup.added = queue;
  return &(pending_[lookup.id] = {.review = {std::string(caller.token), std::string(digest), sandbox},
                                  .ip = std::string(caller.ip),
                                  .queue = queue});
}

std::optional<Review> ReviewCache::pending(std::string_view id) const {
  const auto found = pending_.find(id);
  return found == pending_.end() ? std::nullopt : std::optional(found->second.review);
}

void ReviewCache::finish(const std::string& id, Verdict verdict, Instant now) {
  const auto node = pending_.extract(id);
  if (!node) return;
  const PendingReview& finished = node.mapped();
  QueueLoad& load = load_of(finished.queue);
  --load.pending;
  load.waiting -= finished.waiting;
  if (--load.pending_by_ip[finished.ip] == 0) load.pending_by_ip.erase(finished.ip);

  if (verdict == Verdict::Allowed) {
    allowed_[id] = now;
    denied_.erase(id);
  } else {
    denied_[id] = {verdict, now};
    // A review that failed says nothing about the caller, so an earlier allowance runs its course.
    if (verdict != Verdict::Unavailable) allowed_.erase(id);
  }
  if (verdict == Verdict::Allowed || verdict == Verdict::Forbidden)
    known_digests_[finished.review.digest] = true;
  if (verdict == Verdict::Unauthenticated) known_digests_.erase(finished.review.digest);
}

void ReviewCache::age() {
  allowed_.age();
  denied_.age();
  known_digests_.age();
}

}  // namespace sandbox::router
