#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the Sandbox metrics, under the names that dashboards for agent-sandbox expect.
void declare_metrics(davit::Setup& setup, davit::Cache sandboxes);

}  // namespace sandbox
