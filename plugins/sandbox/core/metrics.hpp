#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the Sandbox metrics. Those that agent-sandbox has too keep its names, for its dashboards.
void declare_metrics(davit::Setup& setup, davit::Cache sandboxes);

}  // namespace sandbox
