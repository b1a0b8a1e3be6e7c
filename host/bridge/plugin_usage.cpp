#include "bridge/plugin_usage.hpp"

#include "telemetry/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <numeric>

namespace davit::bridge {

std::chrono::nanoseconds PluginUsage::thread_cpu_time() noexcept {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void PluginUsage::count_call(std::string_view verb) {
  ++calls_.at(static_cast<std::size_t>(std::ranges::find(verbs, verb) - verbs.begin()));
}

std::uint64_t PluginUsage::calls() const noexcept {
  return std::accumulate(calls_.begin(), calls_.end(), std::uint64_t{0});
}

os::Cleanup PluginUsage::expose(telemetry::Metrics& metrics, const Labels& labels) const {
  using prometheus::BuildCounter;
  using prometheus::BuildGauge;
  const auto registry = std::make_shared<prometheus::Registry>();
  const prometheus::Labels plugin{{"plugin", labels.plugin}};
  BuildGauge()
      .Name("davit_plugin_info")
      .Help("The plugins that are enabled.")
      .Labels(plugin)
      .Register(*registry)
      .Add({{"version", labels.version}})
      .Set(1);
  BuildGauge()
      .Name("davit_plugin_quarantined")
      .Help("Whether the plugin is quarantined for crashing the host.")
      .Register(*registry)
      .Add(plugin)
      .Set(labels.quarantined ? 1 : 0);
  auto& cpu = BuildCounter()
                  .Name("davit_plugin_cpu_seconds_total")
                  .Help("CPU time in the plugin's callbacks, and in what they ask of the host.")
                  .Register(*registry)
                  .Add(plugin);
  auto& requests = BuildCounter()
                       .Name("davit_plugin_api_calls_total")
                       .Help("The plugin's own requests to the API server.")
                       .Labels(plugin)
                       .Register(*registry);

  return metrics.expose(*registry, [this, registry, &cpu, &requests] {
    telemetry::raise_to(cpu, cpu_seconds());
    for (std::size_t i = 0; i < verbs.size(); ++i)
      telemetry::raise_to(requests.Add({{"verb", std::string(verbs[i])}}), static_cast<double>(calls_[i]));
  });
}

}  // namespace davit::bridge
