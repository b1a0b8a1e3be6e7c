#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the CRDs that the settings ask for, and their conversions.
void declare_crds(davit::Setup& setup);

}  // namespace sandbox
