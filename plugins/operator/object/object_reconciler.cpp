#include "operator/object/object_reconciler.hpp"

#include "operator/object/finalizers.hpp"
#include "operator/object/next_step.hpp"

#include <davit/requeue.hpp>

#include <algorithm>
#include <utility>

namespace kuberik {
namespace {

using davit::concat;
using davit::Context;
using davit::Key;
using davit::Object;
using enum Step::Action;
using namespace std::chrono_literals;

constexpr auto forbidden_recheck = 5s;
constexpr auto limit_recheck = 10s;
// For this long after a Play is created, the object's status is not updated until the Play is Running. A Play
// usually gets there much sooner, which saves the writes for the two earlier phases.
constexpr std::chrono::seconds early_phase_grace = 3s;

std::optional<Object> newest_of(const std::vector<Object>& plays) {
  if (plays.empty()) return std::nullopt;
  return std::ranges::max(plays, {}, [](const Object& play) { return run_of(play.name()); });
}

// Holds the state of one reconcile of one object for one Movie.
class ObjectReconcile {
 public:
  ObjectReconcile(const SharedState& shared, Context& ctx, const Key& key, MovieState& state,
                  const Authorization& authorization)
      : shared_(shared),
        ctx_(ctx),
        key_(key),
        state_(state),
        authorization_(authorization),
        movie_(authorization.movie) {}

  davit::Result run() {
    // The Movie has changed. Its controller enqueues all its objects again once it has checked the new spec.
    if (!is_current(shared_, ctx_, movie_)) return davit::done();
    const auto slash = key_.part.find('/');
    entry_ = movie_.entry_for(key_.part.substr(0, slash));
    const auto cache =
        entry_ ? ctx_.watched(shared_.objects, source_of(movie_, *entry_)).cache : std::nullopt;
    if (!cache) return davit::done();
    object_ = ctx_.get(*cache, {key_.ns, key_.part.substr(slash + 1)});
    if (!object_) {
      state_.pruned_statuses.set(key_, {});
      state_.loop_limiter.forget(key_);
      ctx_.enqueue(shared_.history_controller, {key_.ns, key_.name});
      return davit::done();
    }
    newest_ = newest_of(ctx_.lookup(shared_.play_index, index_key(movie_.ns, movie_.uid, object_->uid())));
    slot_ = shared_.object_parse_limiter.reserve(
        std::max({object_->text().size(), newest_ ? newest_->text().size() : 0, movie_.play.size()}));
    orphans_ = find_orphans(shared_, ctx_, movie_, *object_);
    return act();
  }

  // Returns a message if the object's Play is waiting because of the setting maxPlaysMiB, and otherwise an
  // empty string.
  [[nodiscard]] const std::string& over_limit_message() const { return over_limit_message_; }

  // Removes the object from the concurrency queue unless it is waiting for a slot, and enqueues the objects
  // that may start next. Call it after `run`, even if that throws, or the queue would stall.
  void release_slot() {
    if (!waiting_) state_.queue.remove(key_);
    for (const Key& next : state_.queue.notify_next(free_slots()))
      ctx_.enqueue(shared_.object_controller, next);
  }

 private:
  davit::Result act() {
    if (step().action == RemoveFinalizer) return release_if_confirmed();
    if (!authorization_.allows(entry_->group_kind(), Clock::now())) return davit::done();
    if (step().action == DeletePlay) {
      ctx_.remove_if_unchanged(*newest_);
      return davit::done();
    }
    if (step().action == AddFinalizer)
      object_ = replace_finalizers(ctx_, *object_, std::exchange(orphans_, {}), movie_.finalizer());
    if (newest_ && !is_final(phase_of(newest_->json())) &&
        has_changed_since(object_->json(), newest_->json(), step_input())) {
      state_.loop_limiter.record_change(key_, run_of(newest_->name()));
    }
    if (const Step due = step(); due.action == StartPlay) {
      // A delete Play is never delayed, because it allows the object and its Plays to be deleted.
      if (const auto wait = due.run == delete_run ? Clock::duration() : time_to_wait(); wait > 0s) {
        update_status();
        return davit::requeue_after(wait);
      }
      waiting_ = !state_.queue.try_acquire(key_, free_slots());
      if (!waiting_ && !start()) return davit::done();
    }
    return update_status();
  }

  [[nodiscard]] StepInput step_input() const {
    return {.generation_counts_status = authorization_.kinds_without_status.contains(entry_->group_kind()),
            .has_orphans = !orphans_.empty()};
  }

  [[nodiscard]] Step step() const {
    return next_step(movie_, *entry_, object_->json(), davit::json_of(newest_), step_input());
  }

  // Returns how long the Play for a change must be delayed, either because the object is in a loop or because
  // the namespace has reached maxPlaysMiB.
  Clock::duration time_to_wait() {
    const LoopLimiter::Wait wait =
        state_.loop_limiter.wait_after(key_, newest_ ? run_of(newest_->name()) : 0, Clock::now());
    if (wait.is_new) {
      const std::string message = concat("the object changed during each of its last ",
                                         LoopLimiter::max_without_delay, " Plays of the Movie ", movie_.name,
                                         ", so the next ones are delayed. Check whether a frame edits it");
      ctx_.warning_event(*object_, "PlayLoop", message);
      ctx_.warning(message);
    }
    if (wait.left > 0s) return wait.left;

    std::size_t bytes = 0;
    for (const Object& play : ctx_.list(shared_.plays, movie_.ns)) bytes += play.text().size();
    if (bytes < shared_.max_plays_mib << 20U) return {};
    over_limit_message_ =
        concat(key_.part, " is waiting, because the Plays of the namespace have reached the ",
               shared_.max_plays_mib, " MiB that the setting maxPlaysMiB allows");
    return limit_recheck;
  }

  [[nodiscard]] ConcurrencyQueue::FreeSlots free_slots() const {
    return [this] {
      const auto unfinished =
          ctx_.lookup(shared_.play_index, index_key(movie_.ns, movie_.uid, play_states::unfinished));
      return movie_.max_concurrent_plays - std::min(movie_.max_concurrent_plays, unfinished.size());
    };
  }

  void release() {
    orphans_.push_back(movie_.finalizer());
    replace_finalizers(ctx_, *object_, orphans_);
  }

  // Removes the finalizer, unless the reason for that comes from a stale cache. A stale object is safe,
  // because the patch is conditional on its resourceVersion. So is a stale delete Play, because Complete is
  // final. But the cache may have missed an edit of the Movie that selects the object again, so the Movie is
  // read from the API server.
  davit::Result release_if_confirmed() {
    if (!needs_finalizer(*entry_, object_->json())) {
      const auto live = ctx_.fetch(movie_kind, {movie_.ns, movie_.name});
      if (live && (live->uid() != movie_.uid || live->generation() != movie_.generation))
        return davit::done();
    }
    release();
    return davit::done();
  }

  // Whether the API server has a newer Play for the object than the cache has, as after a create whose
  // response was lost. Starting another Play would then run two at once.
  bool has_uncached_play(RunNumber due) {
    if (!may_have_uncached_play(object_->json(), davit::json_of(newest_), due)) return false;
    const std::string selector =
        concat(labels::movie_uid, "=", movie_.uid, ",", labels::object_uid, "=", object_->uid());
    std::vector<Object> plays = ctx_.fetch_all(play_kind, {.ns = movie_.ns, .labels = selector});
    std::erase_if(plays, [&](const Object& play) {
      const auto owner = play.owner();
      return !owner || owner->uid != movie_.uid;
    });
    const auto live = newest_of(plays);
    return live && (!newest_ || run_of(live->name()) > run_of(newest_->name()));
  }

  // Creates the Play that is due. Returns false if a cache turns out to be stale, in which case the pending
  // watch event enqueues the object again.
  bool start() {
    const auto live = ctx_.fetch({entry_->api_version, entry_->kind}, object_->key());
    if (!live || live->uid() != object_->uid()) return false;
    object_ = live;
    const Step due = step();
    if (due.action != StartPlay || has_uncached_play(due.run)) return false;

    Json play = desired_play(movie_, *entry_, live->json(), live->text(), due.run, step_input());
    // The Movie's author was already checked, so the Play gets its admission mark here and does not depend on
    // the mutating webhook.
    davit::annotate(play, annotations::admitted, shared_.policy.mark(ctx_));
    try {
      newest_ = ctx_.create(play);
    } catch (const davit::Error& error) {
      if (error.has_cause("NamespaceTerminating")) {
        release();
        return false;
      }
      if (error.is_already_exists()) return false;
      if (error.is_rejection()) ctx_.warning_event(*live, "PlayFailed", error.what());
      throw;
    }
    ctx_.event(*live, "PlayStarted", concat("Play ", newest_->name(), " has started"));
    return true;
  }

  davit::Result update_status() {
    if (!entry_->write_status || !newest_ || !is_selected(*entry_, object_->json())) return davit::done();
    const Json& play = newest_->json();
    const davit::Time now = davit::now();
    if (phase_of(play).empty() || phase_of(play) == phases::created) {
      const auto age = now - davit::parse_time(play["metadata"]["creationTimestamp"].as_string());
      if (std::chrono::abs(age) < early_phase_grace) return davit::requeue_after(early_phase_grace - age);
    }

    const std::string fingerprint = concat(newest_->uid(), describe(play));
    if (state_.pruned_statuses.get(key_) == fingerprint) return davit::done();
    const Object saved = ctx_.save_status(*object_, desired_status(object_->json(), play, now));
    const bool kept = desired_status(saved.json(), play, now) == saved["status"];
    state_.pruned_statuses.set(key_, kept ? std::string() : fingerprint);
    return davit::done();
  }

  const SharedState& shared_;
  Context& ctx_;
  const Key& key_;
  MovieState& state_;
  const Authorization& authorization_;
  const Movie& movie_;
  const Entry* entry_ = nullptr;
  // This is declared before the objects, so that the slot is released only after their parsed JSON is freed.
  ParseLimiter::Slot slot_;
  std::optional<Object> object_;
  std::optional<Object> newest_;
  Finalizers orphans_;
  std::string over_limit_message_;
  bool waiting_ = false;
};

}  // namespace

davit::Result reconcile_object(const SharedState& shared, Context& ctx, const Key& key) {
  const Key movie_key{key.ns, key.name};
  const auto state = shared.movie_states.find(movie_key);
  const auto authorization = state ? state->authorization() : nullptr;
  if (!authorization) return davit::done();

  ObjectReconcile reconcile(shared, ctx, key, *state, *authorization);
  davit::Result result;
  std::string forbidden;
  try {
    result = davit::requeue_if_not_found([&] { return reconcile.run(); });
  } catch (const davit::Error& error) {
    if (is_forbidden(error)) {
      forbidden = concat(key.part, ": ", error.what());
      result = davit::requeue_after(forbidden_recheck);
    } else if (error.code() == davit::Code::NoSuchKind) {
      // The kind is no longer served, and its watch is about to report that.
      result = davit::requeue_after(1s);
    } else {
      reconcile.release_slot();
      throw;
    }
  }
  reconcile.release_slot();
  if (state->forbidden_requests.set(key, std::move(forbidden)))
    ctx.enqueue(shared.movie_controller, movie_key);
  if (state->over_limit.set(key, reconcile.over_limit_message()))
    ctx.enqueue(shared.movie_controller, movie_key);
  return result;
}

}  // namespace kuberik
