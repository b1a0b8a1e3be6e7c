#pragma once

#include "caches.hpp"

#include <davit/setup.hpp>

namespace sidecar::atomix {

/// The webhooks for the broker, profiles and drivers, in that order.
void declare_injectors(davit::Setup& setup, const Caches& caches);

}  // namespace sidecar::atomix
