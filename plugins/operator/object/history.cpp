#include "operator/object/history.hpp"

#include <algorithm>
#include <tuple>

namespace kuberik {
namespace {

using davit::Context;
using davit::Object;

std::string_view object_uid_of(const Object& play) {
  return play.label(labels::object_uid).value_or("");
}

struct MissingObject {
  const Entry* entry = nullptr;
  std::string name;
};

// A finished Play that counts against a history limit. The Play's parsed JSON is not kept, because there may
// be many Plays.
struct FinishedPlay {
  Object play;
  std::string created;
  // This is set if the Play is its object's newest, and counts against the limit only because the object is
  // not in the cache.
  std::optional<MissingObject> missing;
};

class HistoryTrimmer {
 public:
  HistoryTrimmer(const SharedState& shared, Context& ctx, const Movie& movie, const Uids& known_gone)
      : shared_(shared), ctx_(ctx), movie_(movie), known_gone_(known_gone) {
    for (const Entry& entry : movie.entries) {
      const auto cache = ctx.watched(shared.objects, source_of(movie, entry)).cache;
      if (!cache) continue;
      cached_kinds_.insert(entry.group_kind());
      for (const Object& object : ctx.list(*cache, movie.ns)) existing_.emplace(object.uid());
    }
  }

  void trim(const std::vector<Object>& plays, std::size_t limit) {
    if (plays.size() <= limit) return;
    std::vector<FinishedPlay> finished;
    for (const Object& play : plays) {
      if (auto one = as_finished_play(play)) finished.push_back(std::move(*one));
    }
    if (finished.size() <= limit) return;
    // Confirm with the API server that each missing object is deleted. Deleting the newest Play of an object
    // that still exists would run it again.
    std::erase_if(finished, [&](const FinishedPlay& one) {
      return one.missing && !is_gone(*one.missing, object_uid_of(one.play));
    });
    std::ranges::sort(finished, {}, [](const FinishedPlay& one) {
      return std::tuple(std::string_view(one.created), run_of(one.play.name()), one.play.name());
    });
    for (std::size_t i = 0; i + limit < finished.size(); ++i) ctx_.remove_if_unchanged(finished[i].play);
  }

  // Returns the UIDs of the objects that the API server confirmed to be deleted, in this reconcile or an
  // earlier one.
  [[nodiscard]] Uids gone() && { return std::move(gone_); }

 private:
  [[nodiscard]] bool is_newest(const Object& play) const {
    return std::ranges::none_of(
        ctx_.lookup(shared_.play_index, index_key(movie_.ns, movie_.uid, object_uid_of(play))),
        [&](const Object& other) { return run_of(other.name()) > run_of(play.name()); });
  }

  [[nodiscard]] std::optional<FinishedPlay> as_finished_play(const Object& play) {
    const std::string_view uid = object_uid_of(play);
    const bool newest = is_newest(play);
    if (play.deleting() || (newest && existing_.contains(uid))) return std::nullopt;
    if (known_gone_.contains(uid)) gone_.emplace(uid);

    const auto slot = shared_.play_parse_limiter.reserve(play.text().size());
    const Json parsed = Json::parse(play.text());
    FinishedPlay finished{play, std::string(parsed["metadata"]["creationTimestamp"].as_string())};
    if (const auto target = newest ? target_of(parsed) : std::nullopt) {
      const std::string kind = group_kind(target->api_version, target->kind);
      if (!cached_kinds_.contains(kind)) return std::nullopt;
      finished.missing = {movie_.entry_for(kind), std::string(target->name)};
    }
    return finished;
  }

  bool is_gone(const MissingObject& object, std::string_view uid) {
    if (gone_.contains(uid)) return true;
    const auto live = ctx_.fetch({object.entry->api_version, object.entry->kind}, {movie_.ns, object.name});
    if (live && live->uid() == uid) return false;
    gone_.emplace(uid);
    return true;
  }

  const SharedState& shared_;
  Context& ctx_;
  const Movie& movie_;
  const Uids& known_gone_;
  Uids gone_;
  std::set<std::string> cached_kinds_;
  Uids existing_;
};

}  // namespace

davit::Result trim_history(const SharedState& shared, Context& ctx, const davit::Key& key) {
  const auto state = shared.movie_states.find(key);
  const auto authorization = state ? state->authorization() : nullptr;
  if (!authorization || !is_current(shared, ctx, authorization->movie)) return davit::done();
  const Movie& movie = authorization->movie;

  // Read the Plays before the objects, so that a new object with a new Play seldom appears to be deleted.
  const auto successes =
      ctx.lookup(shared.play_index, index_key(movie.ns, movie.uid, play_states::successes));
  const auto failures = ctx.lookup(shared.play_index, index_key(movie.ns, movie.uid, play_states::failures));
  HistoryTrimmer history(shared, ctx, movie, state->deleted_objects);
  history.trim(successes, movie.successful_history_limit);
  history.trim(failures, movie.failed_history_limit);
  state->deleted_objects = std::move(history).gone();
  return davit::done();
}

}  // namespace kuberik
