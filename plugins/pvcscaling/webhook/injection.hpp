// What the webhook adds to a Pod.
#pragma once

#include "pvcscaling/api/names.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pvcscaling {

struct PvcMount {
  std::string volume;
  std::string pvc;
};

bool has_sidecar(const Json& pod);

/// One for each claim that can be mounted as a directory, in the order of the Pod's volumes.
std::vector<PvcMount> pvc_mounts(const Json& pod, const std::function<bool(std::string_view pvc)>& is_block);

/// Why a sidecar would break the Pod or be of no use, or nothing.
std::string_view why_not_injectable(const Json& pod, const std::vector<PvcMount>& mounts);

/// Whether the sidecar goes among the init containers, where it does not keep the Pod from finishing.
bool is_native(const Json& pod, const Json& inspector);

void inject(Json& pod, const Json& inspector, const std::vector<PvcMount>& mounts);

}  // namespace pvcscaling
