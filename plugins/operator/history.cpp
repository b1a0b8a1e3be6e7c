#include "history.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace kuberik {
namespace {

using davit::Context;
using davit::Object;

// Tells an object's record from its past. Neither the objects nor their records are parsed for that.
class Records {
 public:
  Records(const Studio& studio, const Context& ctx, const Movie& movie)
      : studio_(studio), ctx_(ctx), movie_(movie) {
    for (const Entry& entry : movie.entries) {
      const auto cache = ctx.watched(studio.objects, source_of(movie, entry)).cache;
      if (!cache) continue;
      visible_kinds_.insert(entry.group_kind());
      for (const Object& object : ctx.list(*cache, movie.ns)) existing_.emplace(object.uid());
    }
  }

  [[nodiscard]] bool include(const Object& play) const {
    const std::string_view uid = play.label(labels::object_uid).value_or("");
    const auto is_newer = [&](const Object& other) { return run_of(other.name()) > run_of(play.name()); };
    if (std::ranges::any_of(ctx_.lookup(studio_.plays_by_shelf, shelf(movie_.ns, movie_.uid, uid)),
                            is_newer)) {
      return false;
    }
    if (existing_.contains(uid)) return true;
    const auto subject = subject_of(play.json());
    return subject && !visible_kinds_.contains(group_kind(subject->api_version, subject->kind));
  }

 private:
  const Studio& studio_;
  const Context& ctx_;
  const Movie& movie_;
  std::set<std::string> visible_kinds_;
  std::set<std::string, std::less<>> existing_;
};

std::vector<Object> surplus(std::vector<Object> plays, const Records& records, std::size_t limit) {
  std::erase_if(plays, [&](const Object& play) { return play.deleting() || records.include(play); });
  if (plays.size() <= limit) return {};
  std::ranges::sort(plays, {}, [](const Object& play) {
    return std::tuple(play["metadata"]["creationTimestamp"].as_string(), run_of(play.name()), play.name());
  });
  plays.erase(plays.end() - static_cast<std::ptrdiff_t>(limit), plays.end());
  return plays;
}

}  // namespace

davit::Result trim_history(const Studio& studio, Context& ctx, const davit::Key& key) {
  const auto production = studio.productions.find(key);
  const auto remit = production ? production->remit() : nullptr;
  if (!remit || !is_current(studio, ctx, remit->movie)) return davit::done();
  const Movie& movie = remit->movie;

  // Plays are read before objects, so that the object of each is listed unless it is really gone.
  auto successes = ctx.lookup(studio.plays_by_shelf, shelf(movie.ns, movie.uid, shelves::successes));
  auto failures = ctx.lookup(studio.plays_by_shelf, shelf(movie.ns, movie.uid, shelves::failures));
  const Records records(studio, ctx, movie);
  for (const Object& play : surplus(std::move(successes), records, movie.successes_kept)) ctx.remove(play);
  for (const Object& play : surplus(std::move(failures), records, movie.failures_kept)) ctx.remove(play);
  return davit::done();
}

}  // namespace kuberik
