/// Parses and validates the spec of a Movie.
#pragma once

#include "operator/api/names.hpp"

#include <davit/selector.hpp>

#include <string>
#include <vector>

namespace kuberik {

inline constexpr std::size_t max_entries = 32;
inline constexpr std::size_t max_entries_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t max_template_metadata_bytes = std::size_t{256} << 10U;

/// One item of `spec.operates`: a kind to watch, and the screenplays to run for its objects.
struct Entry {
  std::string api_version;
  std::string kind;
  std::string plural;  ///< The plural name for the CRD, used only with `define`.
  bool define = false;
  bool write_status = false;
  davit::Selector selector;
  std::string screenplay;
  std::string on_delete;

  [[nodiscard]] std::string group_kind() const { return kuberik::group_kind(api_version, kind); }
};

struct Movie {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  std::string service_account;
  std::size_t max_concurrent_plays = 0;
  std::size_t successful_history_limit = 0;
  std::size_t failed_history_limit = 0;
  std::vector<Entry> entries;
  /// The manifest on which each of the Movie's Plays is based. It is kept as a JSON string, which takes a
  /// fraction of the memory of parsed JSON.
  std::string play;

  /// Returns null if the Movie does not operate the kind.
  [[nodiscard]] const Entry* entry_for(std::string_view group_kind) const;
  /// Returns the finalizer that this Movie puts on objects.
  [[nodiscard]] std::string finalizer() const { return finalizer_of(uid); }
};

/// Throws a `ConditionError` with the reason InvalidSpec and the path of the invalid field.
Movie read_movie(const Json& object);

/// Reads only the Movie's identity and limits, so the result operates no kinds. This works for an invalid
/// spec too.
Movie movie_without_entries(const Json& object);

/// Whether the Movie's status shows that the plugin has already accepted the current generation of its spec.
bool was_accepted(const Json& movie);

/// Whether the Movie `other` also writes the status of the kind, and takes precedence over `movie`. The older
/// Movie takes precedence.
bool writes_status_first(const Json& other, const Json& movie, std::string_view group_kind);

/// Returns the CRD to create for an entry that has `define`.
Json desired_crd(const Entry& entry);

}  // namespace kuberik
