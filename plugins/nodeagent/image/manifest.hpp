// Parses image manifests and indexes, in the OCI format or Docker's schema 2.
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

/// The digest and size that a manifest or layer must have.
struct BlobRef {
  std::string digest;
  std::optional<std::uint64_t> size;
};

struct Manifest {
  /// If the document is an index, this is its manifest for Linux on the requested architecture.
  std::optional<BlobRef> platform_manifest;
  /// The layers, starting with the base layer.
  std::vector<BlobRef> layers;
};

/// Parses a manifest or an index. `architecture` is a GOARCH name, such as "amd64". Throws `Error`.
Manifest read_manifest(std::string_view text, std::string_view architecture);

/// Returns the GOARCH name of the architecture that this plugin was built for.
std::string_view own_architecture();

}  // namespace nodeagent
