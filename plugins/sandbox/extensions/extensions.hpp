#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the controllers of templates, warm pools and claims.
void declare_extensions(davit::Setup& setup, davit::Cache sandboxes, davit::Cache pods);

}  // namespace sandbox
