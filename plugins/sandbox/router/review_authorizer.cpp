#include "sandbox/router/review_authorizer.hpp"

#include "sandbox/core/names.hpp"

#include <davit/access.hpp>
#include <davit/digest.hpp>
#include <davit/error.hpp>

#include <algorithm>
#include <utility>

namespace sandbox::router {
namespace {

constexpr davit::Kind token_review_kind{"authentication.k8s.io/v1", "TokenReview", "tokenreviews", true};

constexpr std::uint32_t workers_per_queue = 4;
// Reviews count as writes, so those of both queues may also wait for each other in the host.
constexpr std::int32_t known_token_priority = 1;
constexpr std::chrono::minutes verdict_eviction_interval(5);
// A worker pauses for this long after a denial. That limits the rate at which bad tokens cause requests to
// the API server, and so the number of keys that the host remembers as having written lately.
constexpr std::chrono::milliseconds pause_after_denial(10);

// All reviews share one name, so that they cannot evict other keys from the history that the host keeps.
davit::Key review_key(std::string id) {
  return {.name = "token-review", .part = std::move(id)};
}

}  // namespace

ReviewAuthorizer::ReviewAuthorizer(davit::Setup& setup, const davit::Listener& listener, PeriodicTasks& tasks,
                                   const Settings& settings)
    : listener_(listener),
      audiences_(settings.audiences),
      checks_access_(settings.auth == AuthMode::Rbac),
      known_tokens_(declare_queue(setup, "router-known-tokens")),
      new_tokens_(declare_queue(setup, "router-new-tokens")),
      // The two queues together leave half of the places for held requests to callers that are allowed.
      reviews_(std::max(settings.max_held / 4, 1U)) {
  setup.allow(token_review_kind, {"create"});
  if (checks_access_) setup.allow(davit::kinds::subject_access_review, {"create"});
  tasks.add("evict-verdicts", verdict_eviction_interval, [this](davit::Context& /*ctx*/) {
    const std::scoped_lock lock(mutex_);
    reviews_.age();
  });
}

davit::Controller ReviewAuthorizer::declare_queue(davit::Setup& setup, std::string_view name) {
  return setup
      .controller(
          name, std::bind_front(&ReviewAuthorizer::reconcile, this),
          {.workers = workers_per_queue, .timeout = std::chrono::seconds(5), .without_leadership = true})
      .handle();
}

Authorization ReviewAuthorizer::authorize(davit::Context& ctx, const Caller& caller,
                                          const davit::Key& sandbox) {
  static const davit::Key any_sandbox;
  const std::string digest = davit::sha256(ctx, caller.token);
  std::unique_lock lock(mutex_);
  ReviewCache::Lookup lookup = reviews_.look_up(caller, digest, checks_access_ ? sandbox : any_sandbox,
                                                std::chrono::steady_clock::now());
  lock.unlock();

  Authorization result{lookup.verdict, review_key(std::move(lookup.id))};
  if (lookup.added == ReviewQueue::KnownToken)
    ctx.enqueue(known_tokens_, result.awaited, {}, known_token_priority);
  if (lookup.added == ReviewQueue::NewToken) ctx.enqueue(new_tokens_, result.awaited);
  return result;
}

davit::Result ReviewAuthorizer::reconcile(davit::Context& ctx, const davit::Key& key) {
  std::unique_lock lock(mutex_);
  const std::optional<Review> review = reviews_.pending(key.part);
  lock.unlock();
  if (!review) return davit::done();

  Verdict verdict = Verdict::Unavailable;
  try {
    verdict = ask(ctx, *review);
  } catch (const davit::Error& error) {
    // A reload cancels the review, and the next instance repeats it for the requests that are still held.
    if (error.code() == davit::Code::Cancelled) throw;
    // This is not returned as a failure, because the host would remember the key until it succeeds.
    ctx.warning("cannot review a token", {{"error", error.what()}});
  }
  lock.lock();
  reviews_.finish(key.part, verdict, std::chrono::steady_clock::now());
  lock.unlock();
  listener_.release(ctx, key);
  if (verdict != Verdict::Allowed) ctx.sleep(pause_after_denial);
  return davit::done();
}

Verdict ReviewAuthorizer::ask(davit::Context& ctx, const Review& review) const {
  davit::Json spec{{"token", review.token}};
  for (const std::string& audience : audiences_) spec.edit("audiences").push(audience);
  const davit::Object reply = ctx.create(
      {{"apiVersion", token_review_kind.api_version}, {"kind", token_review_kind.name}, {"spec", spec}});
  const davit::Json& user = authenticated_user(reply["status"], audiences_);
  if (user.is_null()) return Verdict::Unauthenticated;
  if (!checks_access_) return Verdict::Allowed;

  const davit::Action proxy{.verb = "create",
                            .group = davit::group_of(sandbox_kind.api_version),
                            .resource = sandbox_kind.plural,
                            .subresource = "proxy",
                            .ns = review.sandbox.ns,
                            .name = review.sandbox.name};
  return davit::is_allowed(ctx, user, proxy) ? Verdict::Allowed : Verdict::Forbidden;
}

}  // namespace sandbox::router
