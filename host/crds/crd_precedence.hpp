// Which of several hosts may write a CRD, as pure functions.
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

/// What a host notes on a CRD that it writes.
struct CrdMark {
  /// Nothing if the CRD has none, as after release 1.0.
  static std::optional<CrdMark> read(const Json& crd);
  void write(Json& crd) const;

  /// The checksum of the CRD as its plugin declared it. The API server adds defaults, so a comparison with
  /// what it has stored would always find a difference.
  std::string checksum;
  std::string plugin_version;
  /// When the host loaded that plugin. The text has a fixed width, so it sorts by time.
  std::string loaded;
  /// The CRD's generation after the write. Any edit of its spec makes the two differ.
  std::int64_t generation = 0;
};

/// The checksum that the last host to write the CRD left on it, which release 1.0 did too.
std::string_view checksum_on(const Json& crd);

/// Orders versions such as "1.2.0", "v1.10" and "2.0.0-rc1". Any other text is equivalent to every version.
std::weak_ordering compare_plugin_versions(std::string_view a, std::string_view b);

/// The dotted path of each field that an OpenAPI schema defines outside `metadata`.
std::set<std::string> schema_fields(const Json& schema);

/// Greater if `a` has all fields of `b` and more, in the API versions that both have; less for the reverse.
std::partial_ordering compare_crd_fields(const Json& a, const Json& b);

enum class CrdAction : std::uint8_t {
  Keep,   ///< The CRD is as this host would write it.
  Yield,  ///< A newer host wrote it.
  Write,
};

/// The higher plugin version wins. Between equal versions, a CRD with more fields wins, and then the plugin
/// that was loaded later. `existing` needs only its metadata. `compare_fields` compares it with this host's.
CrdAction decide_crd_action(const CrdMark& own, const Json& existing,
                            const std::function<std::partial_ordering()>& compare_fields);

}  // namespace davit::crds
