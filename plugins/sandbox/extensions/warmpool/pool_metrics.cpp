#include "sandbox/extensions/warmpool/pool_metrics.hpp"

namespace sandbox {

void declare_pool_metrics(davit::Setup& setup, davit::Cache pools) {
  setup.gauge(
      {.name = "davit_sandbox_pool_replicas",
       .help = "The desired and the Ready number of Sandboxes in each SandboxWarmPool.",
       .labels = {"namespace", "pool", "state"}},
      [pools](const davit::Context& ctx, davit::Metric metric) {
        for (const davit::Object& pool : ctx.list(pools)) {
          ctx.record(metric, {pool.ns(), pool.name(), "desired"}, pool["spec"]["replicas"].as_double(1));
          ctx.record(metric, {pool.ns(), pool.name(), "ready"}, pool["status"]["readyReplicas"].as_double());
        }
      });
}

}  // namespace sandbox
