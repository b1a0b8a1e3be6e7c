#include "operator/object/object_reconciler.hpp"

#include "operator/object/finalizers.hpp"
#include "operator/object/runs.hpp"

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

constexpr auto refusal_recheck = 5s;
constexpr auto limit_recheck = 10s;
// A Play is as a rule running well within this, which saves reporting the two phases before.
constexpr std::chrono::seconds time_to_get_going = 3s;

std::optional<Object> newest_of(const std::vector<Object>& plays) {
  if (plays.empty()) return std::nullopt;
  return std::ranges::max(plays, {}, [](const Object& play) { return run_of(play.name()); });
}

// One reconcile of one object for one Movie.
class Visit {
 public:
  Visit(const Studio& studio, Context& ctx, const Key& key, Production& production, const Remit& remit)
      : studio_(studio), ctx_(ctx), key_(key), production_(production), remit_(remit), movie_(remit.movie) {}

  davit::Result run() {
    // Once the Movie's newest spec has been checked, all its objects are queued again.
    if (!is_current(studio_, ctx_, movie_)) return davit::done();
    const auto slash = key_.part.find('/');
    entry_ = movie_.entry_for(key_.part.substr(0, slash));
    const auto cache =
        entry_ ? ctx_.watched(studio_.objects, source_of(movie_, *entry_)).cache : std::nullopt;
    if (!cache) return davit::done();
    object_ = ctx_.get(*cache, {key_.ns, key_.part.substr(slash + 1)});
    if (!object_) {
      production_.dropped_reports.set(key_, {});
      production_.loops.forget(key_);
      ctx_.enqueue(studio_.history_controller, {key_.ns, key_.name});
      return davit::done();
    }
    newest_ = newest_of(ctx_.lookup(studio_.plays_by_shelf, shelf(movie_.ns, movie_.uid, object_->uid())));
    slot_ = studio_.large_objects.reserve(
        std::max({object_->text().size(), newest_ ? newest_->text().size() : 0, movie_.play.size()}));
    orphans_ = find_orphans(studio_, ctx_, movie_, *object_);
    return act();
  }

  // Why the object's Play waits for the setting maxPlaysMiB, or nothing.
  [[nodiscard]] const std::string& excess() const { return excess_; }

  // It must follow `run`, however that ends, or the line would stand still.
  void give_way() {
    if (!waiting_) production_.line.leave(key_);
    for (const Key& next : production_.line.call_next(vacancies()))
      ctx_.enqueue(studio_.object_controller, next);
  }

 private:
  davit::Result act() {
    if (step().action == Release) return release_if_confirmed();
    if (!remit_.allows(entry_->group_kind(), Clock::now())) return davit::done();
    if (step().action == Discard) {
      ctx_.remove_if_unchanged(*newest_);
      return davit::done();
    }
    if (step().action == Hold)
      object_ = replace_finalizers(ctx_, *object_, std::exchange(orphans_, {}), movie_.finalizer());
    if (newest_ && !is_final(phase_of(newest_->json())) &&
        has_changed_since(object_->json(), newest_->json(), circumstances())) {
      production_.loops.note_change(key_, run_of(newest_->name()));
    }
    if (const Step due = step(); due.action == Start) {
      // A delete Play is never put off, because it lets the object and its Plays go.
      if (const auto wait = due.run == delete_run ? Clock::duration() : time_to_wait(); wait > 0s) {
        report();
        return davit::requeue_after(wait);
      }
      waiting_ = !production_.line.ask(key_, vacancies());
      if (!waiting_ && !start()) return davit::done();
    }
    return report();
  }

  [[nodiscard]] Circumstances circumstances() const {
    return {.generation_counts_status = remit_.without_status.contains(entry_->group_kind()),
            .has_orphans = !orphans_.empty()};
  }

  [[nodiscard]] Step step() const {
    return next_step(movie_, *entry_, object_->json(), davit::json_of(newest_), circumstances());
  }

  // How long the Play for a change must be put off, if it is part of a loop or would take too much memory.
  Clock::duration time_to_wait() {
    const Loops::Wait wait =
        production_.loops.wait_after(key_, newest_ ? run_of(newest_->name()) : 0, Clock::now());
    if (wait.is_new) {
      const std::string message =
          concat("the object changed during each of its last ", Loops::tolerated, " Plays of the Movie ",
                 movie_.name, ", so the next ones are delayed. Check whether a frame edits it");
      ctx_.warning_event(*object_, "PlayLoop", message);
      ctx_.warning(message);
    }
    if (wait.left > 0s) return wait.left;

    std::size_t bytes = 0;
    for (const Object& play : ctx_.list(studio_.plays, movie_.ns)) bytes += play.text().size();
    if (bytes < studio_.max_plays_mib << 20U) return {};
    excess_ = concat(key_.part, " waits, because the Plays of the namespace have reached the ",
                     studio_.max_plays_mib, " MiB that the setting maxPlaysMiB allows");
    return limit_recheck;
  }

  [[nodiscard]] Line::Vacancies vacancies() const {
    return [this] {
      const auto unfinished =
          ctx_.lookup(studio_.plays_by_shelf, shelf(movie_.ns, movie_.uid, shelves::unfinished));
      return movie_.max_concurrent_plays - std::min(movie_.max_concurrent_plays, unfinished.size());
    };
  }

  void release() {
    orphans_.push_back(movie_.finalizer());
    replace_finalizers(ctx_, *object_, orphans_);
  }

  // The write is conditional on the object, and a delete Play that is complete stays so. But the cache may be
  // late with an edit of the Movie that selects the object again.
  davit::Result release_if_confirmed() {
    if (!is_to_hold(*entry_, object_->json())) {
      const auto live = ctx_.fetch(movie_kind, {movie_.ns, movie_.name});
      if (live && (live->uid() != movie_.uid || live->generation() != movie_.generation))
        return davit::done();
    }
    release();
    return davit::done();
  }

  // Whether the API server has a newer Play of the object than the cache, as after a create whose answer was
  // lost. Starting another would run the two at once.
  bool has_unseen_play(Run due) {
    if (!may_have_unseen_play(object_->json(), davit::json_of(newest_), due)) return false;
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

  // Returns false if a cache turns out to be behind, in which case its event brings us back.
  bool start() {
    const auto live = ctx_.fetch({entry_->api_version, entry_->kind}, object_->key());
    if (!live || live->uid() != object_->uid()) return false;
    object_ = live;
    const Step due = step();
    if (due.action != Start || has_unseen_play(due.run)) return false;

    Json play = desired_play(movie_, *entry_, live->json(), live->text(), due.run, circumstances());
    // The Movie's author was checked, so its Plays do not depend on the webhook for their mark.
    davit::annotate(play, annotations::admitted, studio_.policy.mark(ctx_));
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

  davit::Result report() {
    if (!entry_->write_status || !newest_ || !is_selected(*entry_, object_->json())) return davit::done();
    const Json& play = newest_->json();
    const davit::Time now = davit::now();
    if (phase_of(play).empty() || phase_of(play) == phases::created) {
      const auto age = now - davit::parse_time(play["metadata"]["creationTimestamp"].as_string());
      if (std::chrono::abs(age) < time_to_get_going) return davit::requeue_after(time_to_get_going - age);
    }

    const std::string news = concat(newest_->uid(), describe(play));
    if (production_.dropped_reports.get(key_) == news) return davit::done();
    const Object saved = ctx_.save_status(*object_, reported_status(object_->json(), play, now));
    const bool kept = reported_status(saved.json(), play, now) == saved["status"];
    production_.dropped_reports.set(key_, kept ? std::string() : news);
    return davit::done();
  }

  const Studio& studio_;
  Context& ctx_;
  const Key& key_;
  Production& production_;
  const Remit& remit_;
  const Movie& movie_;
  const Entry* entry_ = nullptr;
  // It comes before the objects, so that it outlasts their parses.
  LargeObjects::Slot slot_;
  std::optional<Object> object_;
  std::optional<Object> newest_;
  Finalizers orphans_;
  std::string excess_;
  bool waiting_ = false;
};

}  // namespace

davit::Result reconcile_object(const Studio& studio, Context& ctx, const Key& key) {
  const Key movie_key{key.ns, key.name};
  const auto production = studio.productions.find(movie_key);
  const auto remit = production ? production->remit() : nullptr;
  if (!remit) return davit::done();

  Visit visit(studio, ctx, key, *production, *remit);
  davit::Result result;
  std::string refusal;
  try {
    result = visit.run();
  } catch (const davit::Error& error) {
    if (is_forbidden(error)) {
      refusal = concat(key.part, ": ", error.what());
      result = davit::requeue_after(refusal_recheck);
    } else if (error.is_not_found() || error.code() == davit::Code::NoSuchKind) {
      // The watch is about to say so.
      result = davit::requeue_after(1s);
    } else {
      visit.give_way();
      throw;
    }
  }
  visit.give_way();
  if (production->refusals.set(key, std::move(refusal))) ctx.enqueue(studio.movie_controller, movie_key);
  if (production->over_limit.set(key, visit.excess())) ctx.enqueue(studio.movie_controller, movie_key);
  return result;
}

}  // namespace kuberik
