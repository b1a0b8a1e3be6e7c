// Manifests and indexes of images, in the OCI's form or Docker's schema 2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

inline constexpr std::size_t max_manifest_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_layers = 256;

inline constexpr std::string_view manifest_types =
    "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json";

/// What some content must be.
struct BlobRef {
  std::string digest;
  std::optional<std::uint64_t> size;
};

struct Manifest {
  /// If it is an index: the manifest for Linux on the architecture.
  std::optional<BlobRef> platform_manifest;
  /// The lowest first.
  std::vector<BlobRef> layers;
};

/// `architecture` is as Go names it, such as "amd64". Throws `Error`.
Manifest read_manifest(std::string_view text, std::string_view architecture);

/// That of this program.
std::string_view own_architecture();

}  // namespace nodeagent
