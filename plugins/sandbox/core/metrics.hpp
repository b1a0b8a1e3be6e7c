#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the metrics that dashboards for agent-sandbox read.
void declare_metrics(davit::Setup& setup, davit::Cache sandboxes);

}  // namespace sandbox
