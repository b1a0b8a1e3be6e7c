#include "operator/movie/movie_reconciler.hpp"

#include "operator/object/finalizers.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace kuberik {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;
using namespace std::chrono_literals;

constexpr std::chrono::milliseconds problem_recheck = 5s;
constexpr auto soon = 250ms;
// For so long, a kind that is on its way is not worth a write to say so.
constexpr auto time_to_start = 5s;
constexpr std::int32_t background = -100;

std::string group_kind_of(const Json& record) {
  return group_kind(record["apiVersion"].as_string(), record["kind"].as_string());
}

bool is_on_record(const Json& status, const Entry& entry) {
  return std::ranges::any_of(status["finalizes"].items(),
                             [&](const Json& record) { return group_kind_of(record) == entry.group_kind(); });
}

// No finalizer is added before the status names its kind, or it could not be found once the entry is gone.
Remit remit_of(const Movie& movie, const std::vector<Finding>& findings, const Json& status,
               Clock::time_point checked) {
  Remit remit{.movie = movie, .expiry = checked + remit_lifetime};
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Entry& entry = movie.entries[i];
    if (!findings[i].problem && (entry.on_delete.empty() || is_on_record(status, entry))) {
      remit.cleared.insert(entry.group_kind());
      if (!findings[i].has_status) remit.without_status.insert(entry.group_kind());
    }
  }
  return remit;
}

// The next status of a Movie.
class Report {
 public:
  explicit Report(const Object& object) : generation_(object.generation()), status_(object["status"]) {}

  void add(std::string_view about, const Problem& problem) {
    if (messages_.empty()) reason_ = problem.reason();
    messages_.push_back(concat(about, about.empty() ? "" : ": ", problem.what()));
  }

  [[nodiscard]] bool has_problems() const { return !messages_.empty(); }

  Json& status() { return status_; }

  void conclude() {
    status_.set("observedGeneration", generation_);
    davit::set_condition(
        status_,
        {"Ready", has_problems() ? "False" : "True", std::string(reason_), davit::join(messages_, "; ")},
        generation_, davit::now());
  }

 private:
  const std::int64_t generation_;
  Json status_;
  std::string_view reason_ = reasons::watching;
  std::vector<std::string> messages_;
};

// Keeps `status.finalizes` up to date, and releases the kinds that the Movie no longer finalizes.
class Records {
 public:
  Records(const Studio& studio, Context& ctx, const Object& object, const Movie& movie, Report& report)
      : studio_(studio), ctx_(ctx), object_(object), movie_(movie), report_(report) {}

  // Returns false if a kind has yet to be released.
  bool update(const std::vector<Finding>& findings, bool settled) {
    const Json earlier = report_.status().erase("finalizes");
    for (const Json& record : earlier.items()) {
      const Entry* const entry = movie_.entry_for(group_kind_of(record));
      if (entry && !entry->on_delete.empty()) {
        keep(record);
      } else if (!settled) {
        postpone(record);
      } else {
        // The entry may name a newer version than the record.
        release(entry ? record_of(*entry) : record, false);
      }
    }
    if (object_.deleting() && settled) release_unrecorded(earlier);
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const Entry& entry = movie_.entries[i];
      if (!findings[i].problem && !entry.on_delete.empty()) keep(record_of(entry));
    }
    for (const auto& [kind, record] : records_) report_.status().edit("finalizes").push(record);
    return released_ && (settled || !object_.deleting());
  }

 private:
  static Json record_of(const Entry& entry) {
    return {{"apiVersion", entry.api_version}, {"kind", entry.kind}};
  }

  void keep(const Json& record) { records_[group_kind_of(record)] = record; }

  void postpone(const Json& record) {
    keep(record);
    released_ = false;
  }

  // A restored Movie has lost its status, but its objects have kept their finalizers.
  void release_unrecorded(const Json& recorded) {
    const auto entries = object_["spec"]["operates"].items();
    for (const Json& entry : entries.first(std::min(entries.size(), max_entries))) {
      const auto is_same_kind = [&](const Json& record) {
        return group_kind_of(record) == group_kind_of(entry);
      };
      if (!entry["onDelete"].as_string().empty() && std::ranges::none_of(recorded.items(), is_same_kind))
        release(entry, true);
    }
  }

  // A kind that is only a guess may never have worked, and must not keep the Movie from being deleted.
  void release(const Json& record, bool is_guess) {
    try {
      // A deletion is never undone, but the cache may be late with an edit that put `onDelete` back.
      if (!object_.deleting()) ctx_.confirm(object_);
      const bool served =
          release_all(studio_, ctx_, movie_, {record["apiVersion"].as_string(), record["kind"].as_string()});
      // The version may be served again, with the objects and their finalizers still there.
      if (!served && !object_.deleting()) keep(record);
    } catch (const davit::Error& error) {
      if (is_guess && (is_forbidden(error) || error.code() == davit::Code::Invalid)) return;
      const std::string_view reason = is_forbidden(error) ? reasons::host_forbidden : reasons::release_failed;
      if (!error.is_conflict())
        report_.add(group_kind_of(record), {reason, concat("cannot release finalizers: ", error.what())});
      if (!is_guess) keep(record);
      released_ = false;
    }
  }

  const Studio& studio_;
  Context& ctx_;
  const Object& object_;
  const Movie& movie_;
  Report& report_;
  std::map<std::string, Json> records_;
  bool released_ = true;
};

// Throws a `Problem` unless the author of this generation of the spec was checked.
void check_admitted(const Policy& policy, Context& ctx, const Object& movie) {
  if (policy.has_marked(ctx, movie) || was_accepted(movie.json())) return;
  throw Problem(
      reasons::not_admitted,
      concat("its spec was stored while the plugin's webhooks were not registered. Review it, and then run: "
             "kubectl annotate --overwrite --namespace ",
             movie.ns(), " movie ", movie.name(), " ", annotations::admitted, "=again"));
}

// Returns false if it is too early to say how the Movie stands.
bool add_findings(const Movie& movie, const std::vector<Finding>& findings, Production& production,
                  Report& report) {
  const Clock::time_point now = Clock::now();
  if (std::ranges::none_of(findings, &Finding::starting)) {
    production.starting_since.reset();
  } else if (now - production.starting_since.emplace(production.starting_since.value_or(now)) <
             time_to_start) {
    return false;
  }
  std::vector<std::string_view> kinds;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    kinds.emplace_back(movie.entries[i].kind);
    if (findings[i].problem) report.add(movie.entries[i].group_kind(), *findings[i].problem);
  }
  if (const std::string refusal = production.refusals.any(); !refusal.empty()) {
    report.add({}, {reasons::host_forbidden, refusal});
  }
  if (const std::string excess = production.over_limit.any(); !excess.empty()) {
    report.add({}, {reasons::too_many_plays, excess});
  }
  report.status().set("kinds", davit::join(kinds, ","));
  return true;
}

}  // namespace

davit::Result MovieReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto object = ctx.get(studio_.movies, key);
  if (!object) {
    studio_.productions.close(key);
    ctx.keep_watching(studio_.objects, {});
    return davit::done();
  }

  const auto slot = studio_.large_movies.reserve(object->text().size());
  const auto production = studio_.productions.open(key);
  Movie movie = idle_movie(object->json());
  try {
    if (!object->deleting()) {
      Movie read = read_movie(object->json());
      check_admitted(studio_.policy, ctx, *object);
      movie = std::move(read);
    }
  } catch (const Problem& problem) {
    // It got past admission while the webhook was not registered. Its finalizers stay until it is mended.
    publish(ctx, *production, {movie});
    ctx.keep_watching(studio_.objects, {});
    Report report(*object);
    report.add({}, problem);
    report.conclude();
    ctx.save_status(*object, report.status());
    // A new mark leaves the generation as it is, and so wakes nothing.
    return davit::requeue_after(std::min(problem_recheck, recheck_interval_));
  }
  try {
    return run(ctx, *object, movie, *production);
  } catch (const davit::Error& error) {
    // The Movie has gone meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::requeue_after(1s);
    throw;
  }
}

davit::Result MovieReconciler::run(Context& ctx, Object object, const Movie& movie, Production& production) {
  if (!movie.entries.empty()) object = ctx.add_finalizer(object, release_finalizer);
  const Clock::time_point checked = Clock::now();
  const std::vector<Finding> findings = guards_.check(ctx, object, movie);
  // What is withdrawn must not wait for a write, which may fail.
  publish(ctx, production, remit_of(movie, findings, object["status"], checked));

  Report report(object);
  const bool known = add_findings(movie, findings, production, report);
  const bool released =
      Records(studio_, ctx, object, movie, report).update(findings, production.is_settled());
  if (known && (!object.deleting() || report.has_problems())) report.conclude();
  if (!object.deleting() || !released) {
    object = ctx.save_status(object, report.status());
    publish(ctx, production, remit_of(movie, findings, object["status"], checked));
  }
  if (movie.entries.empty() && released && report.status()["finalizes"].empty())
    ctx.remove_finalizer(object, release_finalizer);

  if (known && report.has_problems())
    return davit::requeue_after(std::min(problem_recheck, recheck_interval_));
  return davit::requeue_after(known && released ? recheck_interval_ : soon);
}

void MovieReconciler::publish(Context& ctx, Production& production, Remit remit) const {
  const std::vector<std::string> kinds = production.publish(std::move(remit), Clock::now());
  const auto published = production.remit();
  const Movie& movie = published->movie;
  const davit::Key key{movie.ns, movie.name};
  for (const std::string& kind : kinds) {
    const auto cache = ctx.watched(studio_.objects, source_of(movie, *movie.entry_for(kind))).cache;
    if (!cache) continue;
    for (const Object& object : ctx.list(*cache, movie.ns)) {
      ctx.enqueue(studio_.object_controller, object_key(key, kind, object.name()), {}, background);
    }
  }
  ctx.enqueue(studio_.history_controller, key, {}, background);
}

}  // namespace kuberik
