#pragma once

#include <davit/setup.hpp>

namespace sandbox {

/// Declares the metrics of SandboxWarmPools.
void declare_pool_metrics(davit::Setup& setup, davit::Cache pools);

}  // namespace sandbox
