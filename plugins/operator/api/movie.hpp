/// The spec of a Movie, read and checked.
#pragma once

#include "operator/api/names.hpp"

#include <davit/selector.hpp>

#include <string>
#include <vector>

namespace kuberik {

inline constexpr std::size_t max_entries = 32;
inline constexpr std::size_t max_entries_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t max_template_metadata_bytes = std::size_t{256} << 10U;

/// An item of `spec.operates`.
struct Entry {
  std::string api_version;
  std::string kind;
  std::string plural;  ///< For `define`.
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
  /// What every Play starts from. It is kept as JSON text, which takes a fraction of the memory.
  std::string play;

  /// Null if it does not operate the kind.
  [[nodiscard]] const Entry* entry_for(std::string_view group_kind) const;
  /// The one that it puts on objects.
  [[nodiscard]] std::string finalizer() const { return finalizer_of(uid); }
};

/// Throws a `ConditionError` that names the field.
Movie read_movie(const Json& object);

/// The Movie as if it operated nothing, which any object can be read as.
Movie movie_without_entries(const Json& object);

/// Whether the Movie's status shows that the plugin has accepted this generation of its spec.
bool was_accepted(const Json& movie);

/// Whether the Movie `other` has first claim to the status of a kind that `movie` would write.
bool writes_status_first(const Json& other, const Json& movie, std::string_view group_kind);

/// The CRD of an entry that has `define`.
Json desired_crd(const Entry& entry);

}  // namespace kuberik
