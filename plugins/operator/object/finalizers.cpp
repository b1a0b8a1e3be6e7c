#include "operator/object/finalizers.hpp"

#include "operator/api/reasons.hpp"
#include "operator/object/next_step.hpp"

#include <algorithm>

namespace kuberik {
namespace {

using davit::Context;
using davit::Object;

// Whether `movie` puts its finalizer on the object.
bool finalizes(const Movie& movie, const Object& object) {
  const Entry* const entry = movie.entry_for(group_kind(object.api_version(), object.kind()));
  return entry && needs_finalizer(*entry, object.json());
}

// Does the same as `finalizes` for a Movie that has not been parsed yet. The parsed JSON is not kept, because
// there may be many Movies.
bool would_finalize(const Object& movie, const Object& object) {
  try {
    return !movie.deleting() && finalizes(read_movie(Json::parse(movie.text())), object);
  } catch (const ConditionError&) {
    return false;
  }
}

void erase_finalizers_of(const std::vector<Object>& movies, Finalizers& finalizers) {
  for (const Object& movie : movies) std::erase(finalizers, finalizer_of(movie.uid()));
}

}  // namespace

Finalizers find_orphans(const SharedState& shared, Context& ctx, const Movie& movie, const Object& object) {
  Finalizers orphans = movie_finalizers_on(object.json());
  std::erase(orphans, movie.finalizer());
  if (!orphans.empty()) erase_finalizers_of(ctx.list(shared.movies, movie.ns), orphans);
  if (orphans.empty()) return {};

  const std::vector<Object> movies = ctx.fetch_all(movie_kind, {.ns = movie.ns});
  erase_finalizers_of(movies, orphans);
  // Leave the finalizers to another Movie that has `onDelete` for the object, because that may be the Movie
  // that was restored.
  const auto has_precedence = [&](const Object& other) {
    return other.uid() != movie.uid && would_finalize(other, object);
  };
  if (!finalizes(movie, object) && std::ranges::any_of(movies, has_precedence)) return {};
  return orphans;
}

Object replace_finalizers(Context& ctx, const Object& object, const Finalizers& unwanted,
                          std::string_view wanted) {
  const Json& before = object["metadata"]["finalizers"];
  Json after = Json::array();
  for (const Json& finalizer : before.items()) {
    if (std::ranges::find(unwanted, finalizer.as_string()) == unwanted.end()) after.push(finalizer);
  }
  if (!wanted.empty() && !davit::has_finalizer(object.json(), wanted)) after.push(wanted);
  if (std::ranges::equal(before.items(), after.items())) return object;
  return ctx.patch(
      object,
      {{"metadata", {{"finalizers", std::move(after)}, {"resourceVersion", object.resource_version()}}}});
}

bool release_all(const SharedState& shared, Context& ctx, const Movie& movie, const davit::Kind& kind) {
  if (is_disallowed_kind(kind.api_version, kind.name)) return true;
  const auto resource = ctx.discover(kind.api_version, kind.name);
  if (!resource) return false;
  if (resource->cluster_scoped) return true;

  std::optional<davit::Error> failure;
  for (Object& listed : ctx.fetch_all(kind, {.ns = movie.ns})) {
    // Move the object out of the list, so that only one parsed object is in memory at a time.
    const Object object = std::move(listed);
    if (object.text().find(finalizer_prefix) == std::string_view::npos) continue;
    try {
      Finalizers unwanted = find_orphans(shared, ctx, movie, object);
      unwanted.push_back(movie.finalizer());
      replace_finalizers(ctx, object, unwanted);
    } catch (const davit::Error& error) {
      if (!error.is_not_found() && !failure) failure = error;
    }
  }
  if (failure) throw davit::Error(*failure);
  return true;
}

}  // namespace kuberik
