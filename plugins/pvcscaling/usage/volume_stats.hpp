// How full a volume is, as a sidecar or a kubelet reports it.
#pragma once

#include "pvcscaling/api/policy.hpp"

#include <davit/key.hpp>
#include <davit/time.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace pvcscaling {

/// Of bytes or of inodes. `total` is above 0, and `free` is not above it.
struct Usage {
  std::int64_t total = 0;
  std::int64_t free = 0;

  [[nodiscard]] std::int64_t used() const { return total - free; }
  [[nodiscard]] double ratio() const { return static_cast<double>(used()) / static_cast<double>(total); }
  /// Exact, and rounded to the nearest with halves up.
  [[nodiscard]] std::int64_t percent() const;
};

struct VolumeStats {
  Usage space;
  std::optional<Usage> inodes;
  davit::Time time;
  /// The address of the sidecar that gave it, or nothing if a kubelet did.
  std::string pod_ip;
};

/// What is known of one claim: a reading, or why there is none.
struct ScrapeResult {
  std::optional<VolumeStats> stats;
  std::string failure;

  /// Of several readings of a shared volume, keeps that with the largest total, and then the fullest.
  void merge(const ScrapeResult& other);
};

// Parsed JSON takes up to 100 bytes for each value, so a reply with more values than this is not parsed.
inline constexpr std::size_t max_sidecar_values = 32'768;
inline constexpr std::size_t max_kubelet_values = 262'144;

/// By claim name. Throws `davit::Error` if the body is no JSON array; a bad entry spoils only its claim.
std::map<std::string, ScrapeResult> parse_sidecar_response(std::string_view body, davit::Time measured_at);

/// From a kubelet's stats/summary. Throws `davit::Error` if the body is no such summary.
std::map<davit::Key, ScrapeResult> parse_kubelet_summary(std::string_view body, davit::Time now);

}  // namespace pvcscaling
