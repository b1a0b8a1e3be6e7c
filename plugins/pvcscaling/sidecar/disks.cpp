#include "disks.hpp"

#include <davit/json.hpp>
#include <davit/text.hpp>

#include <sys/statvfs.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>

namespace sidecar {
namespace {

using davit::Json;

// The product is capped at the largest int64, because filesystems with no size limit report counts near 2^64.
std::int64_t saturating_product(std::uint64_t count, std::uint64_t size) {
  std::int64_t result = 0;
  return __builtin_mul_overflow(count, size, &result) ? std::numeric_limits<std::int64_t>::max() : result;
}

Json measure(const std::string& root, const std::string& pvc) {
  const std::string dir = davit::concat(root, "/", pvc);
  Json entry{{"dir", dir}, {"pvc_name", pvc}};
  if (pvc == "." || pvc == ".." || pvc.find('/') != std::string::npos)
    return entry.set("error", "not a valid PVC name");
  struct statvfs disk{};
  if (::statvfs(dir.c_str(), &disk) != 0)
    return entry.set("error", davit::lower_case(std::generic_category().message(errno)));

  // `all_bytes` and `free_bytes` are omitted when zero, as pvc-autoscaler-operator's sidecar omits them.
  if (disk.f_blocks > 0) entry.set("all_bytes", saturating_product(disk.f_blocks, disk.f_frsize));
  if (disk.f_bfree > 0) entry.set("free_bytes", saturating_product(disk.f_bfree, disk.f_frsize));
  return entry.set("available_bytes", saturating_product(disk.f_bavail, disk.f_frsize))
      .set("all_inodes", saturating_product(disk.f_files, 1))
      .set("free_inodes", saturating_product(disk.f_ffree, 1));
}

}  // namespace

Response measure_disks(const Options& options) {
  Json entries = Json::array();
  for (const std::string& pvc : options.pvcs) entries.push(measure(options.mount_root, pvc));
  const bool failed = entries.empty() || std::ranges::any_of(entries.items(), [](const Json& entry) {
                        return entry.contains("error");
                      });
  return {failed ? "500 Internal Server Error" : "200 OK", entries.dump()};
}

}  // namespace sidecar
