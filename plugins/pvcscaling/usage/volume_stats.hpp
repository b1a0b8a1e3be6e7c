// Parses the volume stats that a sidecar or a kubelet reports.
#pragma once

#include "pvcscaling/api/policy.hpp"

#include <davit/key.hpp>
#include <davit/time.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace pvcscaling {

/// The usage of a volume's bytes or of its inodes. `total` is above 0, and `free` is not above `total`.
struct Usage {
  std::int64_t total = 0;
  std::int64_t free = 0;

  [[nodiscard]] std::int64_t used() const { return total - free; }
  [[nodiscard]] double ratio() const { return static_cast<double>(used()) / static_cast<double>(total); }
  /// Returns the used percentage, rounded to the nearest integer with halves up. It uses no floating point.
  [[nodiscard]] std::int64_t percent() const;
};

struct VolumeStats {
  Usage space;
  std::optional<Usage> inodes;
  davit::Time time;
  /// The IP address of the sidecar that reported the stats, or an empty string if a kubelet did.
  std::string pod_ip;
};

/// The result of scraping one PVC: its stats, or why there are none.
struct ScrapeResult {
  std::optional<VolumeStats> stats;
  std::string failure;

  /// Combines the results of a PVC that several Pods share. It keeps the stats with the largest total, and
  /// among those the highest usage.
  void merge(const ScrapeResult& other);
};

// Parsed JSON takes up to 100 bytes per value, so a response with more values than these limits is rejected
// before it is parsed.
inline constexpr std::size_t max_sidecar_values = 32'768;
inline constexpr std::size_t max_kubelet_values = 262'144;

/// Parses a sidecar's response to GET /disk, and returns the results by PVC name. Throws `davit::Error` if
/// the body is not a JSON array. An invalid entry affects only its own PVC.
std::map<std::string, ScrapeResult> parse_sidecar_response(std::string_view body, davit::Time measured_at);

/// Parses a kubelet's response to GET /stats/summary. Throws `davit::Error` if the body is not a JSON object.
std::map<davit::Key, ScrapeResult> parse_kubelet_summary(std::string_view body, davit::Time now);

}  // namespace pvcscaling
