#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the CRDs that the settings enable, and their conversion webhooks.
void declare_crds(davit::Setup& setup);

}  // namespace sandbox
