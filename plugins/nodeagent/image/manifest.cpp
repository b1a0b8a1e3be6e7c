#include "nodeagent/image/manifest.hpp"

#include "nodeagent/base/names.hpp"
#include "nodeagent/config/image_ref.hpp"

#include <davit/field.hpp>

namespace nodeagent {
namespace {

using davit::Field;

BlobRef read_descriptor(const Field& descriptor) {
  if (!is_digest(descriptor["digest"].text()))
    descriptor["digest"].refuse("is not a SHA-256 or SHA-512 digest");
  return {descriptor["digest"].text(), static_cast<std::uint64_t>(descriptor["size"].natural())};
}

BlobRef choose_platform(const Field& manifests, std::string_view architecture) {
  std::optional<Field> platform_manifest;
  for (const Field& entry : manifests.items()) {
    const Field platform = entry["platform"];
    if (platform["os"].text() != "linux" || platform["architecture"].text() != architecture) continue;
    // Prefer the lowest variant, which runs on every processor of the architecture.
    if (!platform_manifest || platform["variant"].text() < (*platform_manifest)["platform"]["variant"].text())
      platform_manifest = entry;
  }
  if (!platform_manifest)
    throw Error(Code::Failed, concat("the image is not built for linux/", architecture));
  return read_descriptor(*platform_manifest);
}

}  // namespace

Manifest read_manifest(std::string_view text, std::string_view architecture) {
  const Json document = Json::parse(text);
  const Field top(document);
  if (top["schemaVersion"].natural() != 2) top["schemaVersion"].refuse("must be 2");
  if (top["manifests"].present())
    return {.platform_manifest = choose_platform(top["manifests"], architecture)};

  if (document["layers"].size() > max_layers)
    top["layers"].refuse(concat("there are more than ", max_layers));
  Manifest manifest;
  for (const Field& layer : top["layers"].items()) manifest.layers.push_back(read_descriptor(layer));
  return manifest;
}

std::string_view own_architecture() {
#if defined(__x86_64__)
  return "amd64";
#elif defined(__aarch64__)
  return "arm64";
#elif defined(__powerpc64__)
  return "ppc64le";
#elif defined(__s390x__)
  return "s390x";
#elif defined(__riscv)
  return "riscv64";
#else
#error "Add the name that images give this architecture."
#endif
}

}  // namespace nodeagent
