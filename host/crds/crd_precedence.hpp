// Pure functions that decide which of several hosts may write a CRD.
#pragma once

#include <davit/json.hpp>

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace davit::crds {

/// What a host records in the annotations of a CRD that it writes.
struct CrdMark {
  /// Returns nothing if the CRD has no mark, as when release 1.0 wrote it.
  static std::optional<CrdMark> read(const Json& crd);
  void write(Json& crd) const;

  /// The checksum of the CRD as its plugin declared it. The API server adds defaults, so a comparison with
  /// what it has stored would always find a difference.
  std::string checksum;
  std::string plugin_version;
  /// When the host loaded the plugin. The string has a fixed width, so it sorts by time.
  std::string loaded;
  /// The CRD's generation after the write. If the live generation differs, its spec has been edited since.
  std::int64_t generation = 0;
};

/// Returns the checksum annotation of the last host that wrote the CRD. Release 1.0 wrote it too.
std::string_view checksum_on(const Json& crd);

/// Orders versions such as "1.2.0", "v1.10" and "2.0.0-rc1". Any other string is equivalent to every version.
std::weak_ordering compare_plugin_versions(std::string_view a, std::string_view b);

/// Returns the dotted path of each field that an OpenAPI schema defines outside `metadata`.
std::set<std::string> schema_fields(const Json& schema);

/// Returns greater if `a` has all fields of `b` and more, and less for the reverse. Only API versions that
/// both have are compared.
std::partial_ordering compare_crd_fields(const Json& a, const Json& b);

enum class CrdAction : std::uint8_t {
  Keep,   ///< The CRD is as this host would write it.
  Yield,  ///< A newer host wrote it.
  Write,
};

/// Decides whether this host writes the CRD. The higher plugin version wins. Between equal versions, the CRD
/// with more fields wins, and then the plugin that was loaded later. `existing` needs only its metadata.
/// `compare_fields` compares the existing CRD with this host's.
CrdAction decide_crd_action(const CrdMark& own, const Json& existing,
                            const std::function<std::partial_ordering()>& compare_fields);

}  // namespace davit::crds
