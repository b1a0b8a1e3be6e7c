#include "movie_reconciler.hpp"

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
    }
  }
  return remit;
}

// Reads the server, since a cache could miss a finalizer. Throws the first failure, after trying every
// object.
void release_all(Context& ctx, const Movie& movie, const Json& record) {
  const davit::Kind kind{record["apiVersion"].as_string(), record["kind"].as_string()};
  if (is_off_limits(kind.api_version, kind.name) || !ctx.discover(kind.api_version, kind.name)) return;
  const std::string finalizer = movie.finalizer();
  std::optional<davit::Error> failure;
  for (const Object& object : ctx.fetch_all(kind, {.ns = movie.ns})) {
    try {
      if (object.text().find(finalizer) != std::string_view::npos) ctx.remove_finalizer(object, finalizer);
    } catch (const davit::Error& error) {
      if (!error.is_not_found() && !failure) failure = error;
    }
  }
  if (failure) throw davit::Error(*failure);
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

// Brings `status.finalizes` up to date. Returns false if a kind has yet to be released.
bool keep_records(Context& ctx, const Movie& movie, const std::vector<Finding>& findings, bool settled,
                  Report& report) {
  std::map<std::string, Json> records;
  bool released = true;
  const Json earlier = report.status().erase("finalizes");
  for (const Json& record : earlier.items()) {
    const std::string kind = group_kind_of(record);
    const Entry* const entry = movie.entry_for(kind);
    const bool needed = entry && !entry->on_delete.empty();
    try {
      if (!needed && settled) {
        release_all(ctx, movie, record);
        continue;
      }
    } catch (const davit::Error& error) {
      const std::string_view reason = is_forbidden(error) ? reasons::host_forbidden : reasons::release_failed;
      if (!error.is_conflict())
        report.add(kind, {reason, concat("cannot release finalizers: ", error.what())});
    }
    released = released && needed;
    records[kind] = record;
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Entry& entry = movie.entries[i];
    if (findings[i].problem || entry.on_delete.empty()) continue;
    records[entry.group_kind()] = {{"apiVersion", entry.api_version}, {"kind", entry.kind}};
  }
  for (const auto& [kind, record] : records) report.status().edit("finalizes").push(record);
  return released;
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

  const auto production = studio_.productions.open(key);
  Movie movie = idle_movie(object->json());
  try {
    if (!object->deleting()) movie = read_movie(object->json());
  } catch (const Problem& problem) {
    // It got past admission while the webhook was not registered. Its finalizers stay until it is mended.
    publish(ctx, *production, {movie});
    ctx.keep_watching(studio_.objects, {});
    Report report(*object);
    report.add({}, problem);
    report.conclude();
    ctx.save_status(*object, report.status());
    return davit::done();
  }
  try {
    return run(ctx, *object, movie, *production);
  } catch (const davit::Error& error) {
    // The Movie has gone meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::done();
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
  const bool released = keep_records(ctx, movie, findings, production.is_settled(), report);
  if (known && (!object.deleting() || report.has_problems())) report.conclude();
  if (!object.deleting() || !released) {
    object = ctx.save_status(object, report.status());
    publish(ctx, production, remit_of(movie, findings, object["status"], checked));
  }
  if (movie.entries.empty() && released) ctx.remove_finalizer(object, release_finalizer);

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
