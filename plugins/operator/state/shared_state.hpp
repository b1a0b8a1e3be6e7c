/// What the four controllers share.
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
  /// The objects that Movies operate, with a member for each kind and namespace.
  davit::CacheGroup objects;
  /// By `in_namespace(ns, group_kind)`.
  davit::Index movies_by_kind;
  /// By `index_key`.
  davit::Index play_index;

  davit::Controller movie_controller;
  davit::Controller object_controller;
  davit::Controller history_controller;

  AdmissionPolicy policy;
  MovieStates movie_states;
  /// The setting maxPlaysMiB.
  std::size_t max_plays_mib = 0;
  /// Each kind has its own, so that no Movie or object waits for a Play that is creating many Jobs.
  ParseLimiter movie_parse_limiter;
  ParseLimiter play_parse_limiter;
  ParseLimiter object_parse_limiter;
};

inline std::string in_namespace(std::string_view ns, std::string_view name) {
  return davit::concat(ns, "/", name);
}

/// A Movie's Play is on the shelf of its object's UID, and on one of these.
namespace play_states {
inline constexpr std::string_view unfinished = "unfinished";
inline constexpr std::string_view successes = "successes";
inline constexpr std::string_view failures = "failures";
}  // namespace play_states

inline std::string index_key(std::string_view ns, std::string_view movie_uid, std::string_view name) {
  return davit::concat(ns, "/", movie_uid, "/", name);
}

/// Stands for one object as one Movie sees it.
inline davit::Key object_key(davit::Key movie, std::string_view group_kind, std::string_view name) {
  movie.part = davit::concat(group_kind, "/", name);
  return movie;
}

/// Whether the Movie has been neither edited nor deleted since it was read.
inline bool is_current(const SharedState& shared, const davit::Context& ctx, const Movie& movie) {
  const auto object = ctx.get(shared.movies, {movie.ns, movie.name});
  return object && !object->deleting() && object->uid() == movie.uid &&
         object->generation() == movie.generation;
}

inline davit::Source source_of(const Movie& movie, const Entry& entry) {
  return {entry.api_version, entry.kind, movie.ns};
}

/// Whether the plugin or the host lacks a right.
inline bool is_forbidden(const davit::Error& error) {
  return error.code() == davit::Code::Undeclared || error.http_code() == 403;
}

}  // namespace kuberik
