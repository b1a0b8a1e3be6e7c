#pragma once

#include "caches.hpp"

#include <davit/setup.hpp>

namespace sidecar::atomix {

/// Declares the webhooks that inject the broker, a profile and the drivers, in that order.
void declare_injectors(davit::Setup& setup, const Caches& caches);

}  // namespace sidecar::atomix
