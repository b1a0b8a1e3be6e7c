/// The caches, indexes and state that the Movie, object, history and Play controllers share.
#pragma once

#include "operator/state/admission_policy.hpp"
#include "operator/state/movie_state.hpp"
#include "operator/state/parse_limiter.hpp"

#include <davit/context.hpp>
#include <davit/text.hpp>

#include <string>
#include <string_view>

namespace kuberik {

struct SharedState {
  davit::Cache movies;
  davit::Cache plays;
  davit::Cache jobs;
  davit::Cache config_maps;
  davit::Cache pvcs;
  /// The caches of the objects that Movies operate, one for each kind and namespace.
  davit::CacheGroup objects;
  /// Finds the Movies that operate a kind. The index key is `in_namespace(ns, group_kind)`.
  davit::Index movies_by_kind;
  /// Finds the Plays of a Movie by object or by state. See `index_key`.
  davit::Index play_index;

  davit::Controller movie_controller;
  davit::Controller object_controller;
  davit::Controller history_controller;

  AdmissionPolicy policy;
  MovieStates movie_states;
  /// The value of the setting maxPlaysMiB.
  std::size_t max_plays_mib = 0;
  /// Movies, Plays and operated objects have separate limiters, so that no Movie or object waits for a Play
  /// that is creating many Jobs.
  ParseLimiter movie_parse_limiter;
  ParseLimiter play_parse_limiter;
  ParseLimiter object_parse_limiter;
};

inline std::string in_namespace(std::string_view ns, std::string_view name) {
  return davit::concat(ns, "/", name);
}

/// `play_index` lists each Play of a Movie under two index keys: one that ends in the UID of the Play's
/// object, and one that ends in one of these states.
namespace play_states {
inline constexpr std::string_view unfinished = "unfinished";
inline constexpr std::string_view successes = "successes";
inline constexpr std::string_view failures = "failures";
}  // namespace play_states

inline std::string index_key(std::string_view ns, std::string_view movie_uid, std::string_view name) {
  return davit::concat(ns, "/", movie_uid, "/", name);
}

/// Returns the object controller's key for one object and one Movie. It is the Movie's key, with the object's
/// kind and name in `part`.
inline davit::Key object_key(davit::Key movie, std::string_view group_kind, std::string_view name) {
  movie.part = davit::concat(group_kind, "/", name);
  return movie;
}

/// Whether the cache shows that the Movie has been neither edited nor deleted since `movie` was parsed.
inline bool is_current(const SharedState& shared, const davit::Context& ctx, const Movie& movie) {
  const auto object = ctx.get(shared.movies, {movie.ns, movie.name});
  return object && !object->deleting() && object->uid() == movie.uid &&
         object->generation() == movie.generation;
}

inline davit::Source source_of(const Movie& movie, const Entry& entry) {
  return {entry.api_version, entry.kind, movie.ns};
}

/// Whether a request failed for lack of an RBAC permission: either the plugin did not declare it, or the API
/// server answered 403.
inline bool is_forbidden(const davit::Error& error) {
  return error.code() == davit::Code::Undeclared || error.http_code() == 403;
}

}  // namespace kuberik
