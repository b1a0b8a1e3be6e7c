#include "operator/object/finalizers.hpp"

#include "operator/api/problem.hpp"
#include "operator/object/runs.hpp"

#include <algorithm>

namespace kuberik {
namespace {

using davit::Context;
using davit::Object;

// Whether `movie` puts its finalizer on the object.
bool holds(const Movie& movie, const Object& object) {
  const Entry* const entry = movie.entry_for(group_kind(object.api_version(), object.kind()));
  return entry && is_to_hold(*entry, object.json());
}

// The same for a Movie that has not been read yet. Its parse is not kept, as there may be many Movies.
bool would_hold(const Object& movie, const Object& object) {
  try {
    return !movie.deleting() && holds(read_movie(Json::parse(movie.text())), object);
  } catch (const Problem&) {
    return false;
  }
}

void drop_those_of(const std::vector<Object>& movies, Finalizers& finalizers) {
  for (const Object& movie : movies) std::erase(finalizers, finalizer_of(movie.uid()));
}

}  // namespace

Finalizers find_orphans(const Studio& studio, Context& ctx, const Movie& movie, const Object& object) {
  Finalizers orphans = movie_finalizers_on(object.json());
  std::erase(orphans, movie.finalizer());
  if (!orphans.empty()) drop_those_of(ctx.list(studio.movies, movie.ns), orphans);
  if (orphans.empty()) return {};

  const std::vector<Object> movies = ctx.fetch_all(movie_kind, {.ns = movie.ns});
  drop_those_of(movies, orphans);
  // A Movie with a delete Play for the object comes first, because it may be the one that was restored.
  const auto comes_first = [&](const Object& other) {
    return other.uid() != movie.uid && would_hold(other, object);
  };
  if (!holds(movie, object) && std::ranges::any_of(movies, comes_first)) return {};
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

bool release_all(const Studio& studio, Context& ctx, const Movie& movie, const davit::Kind& kind) {
  if (is_off_limits(kind.api_version, kind.name)) return true;
  const auto resource = ctx.discover(kind.api_version, kind.name);
  if (!resource) return false;
  if (resource->cluster_scoped) return true;

  std::optional<davit::Error> failure;
  for (Object& listed : ctx.fetch_all(kind, {.ns = movie.ns})) {
    // Moved out of the list, so that only one object is held parsed at a time.
    const Object object = std::move(listed);
    if (object.text().find(finalizer_prefix) == std::string_view::npos) continue;
    try {
      Finalizers unwanted = find_orphans(studio, ctx, movie, object);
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
