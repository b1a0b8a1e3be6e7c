#include "sandbox/core/metrics.hpp"

#include "sandbox/core/build.hpp"
#include "sandbox/core/idle.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <array>
#include <map>
#include <utility>

namespace sandbox {
namespace {

using Series = std::array<std::string, 7>;

#if defined(__aarch64__)
constexpr std::string_view platform = "linux/arm64";
#elif defined(__x86_64__)
constexpr std::string_view platform = "linux/amd64";
#else
constexpr std::string_view platform = "linux/unknown";
#endif

std::string_view owner_kind(const davit::Object& sandbox) {
  const auto owner = sandbox.owner();
  return owner && (owner->is(claim_kind) || owner->is(pool_kind)) ? owner->kind : "None";
}

Series series_of(const davit::Object& sandbox) {
  const auto text = [](bool value) { return value ? "true" : "false"; };
  return {std::string(sandbox.ns()),
          text(davit::is_condition_true(sandbox["status"], "Ready")),
          text(ready_reason(sandbox["status"]) == reasons::expired),
          std::string(launch_type_of(sandbox)),
          std::string(sandbox["metadata"]["annotations"][annotations::template_name].as_string("unknown")),
          std::string(owner_kind(sandbox)),
          std::string(normalized_creator(sandbox.label(labels::created_by).value_or("")))};
}

void count_sleeping(const davit::Context& ctx, davit::Cache sandboxes, davit::Metric metric) {
  std::map<std::string, double> counts;
  for (davit::Object& listed : ctx.list(sandboxes)) {
    // Searching the text is much quicker than parsing it.
    if (listed.text().find(annotations::suspended_by) == std::string_view::npos) continue;
    const davit::Object sandbox = std::move(listed);
    if (is_asleep(sandbox.json()) && !has_expired(sandbox.json())) ++counts[std::string(sandbox.ns())];
  }
  for (const auto& [ns, count] : counts) ctx.record(metric, {ns}, count);
}

}  // namespace

void declare_metrics(davit::Setup& setup, davit::Cache sandboxes) {
  setup.gauge({.name = "agent_sandboxes",
               .help = "The current number of Sandboxes.",
               .labels = {"namespace", "ready_condition", "expired", "launch_type", "sandbox_template",
                          "owned_by", "created_by"}},
              [sandboxes](const davit::Context& ctx, davit::Metric metric) {
                std::map<Series, double> counts;
                // Each Sandbox is moved out of the list, so that its parsed JSON is freed before the next one
                // is parsed.
                for (davit::Object& listed : ctx.list(sandboxes))
                  ++counts[series_of(davit::Object(std::move(listed)))];
                for (const auto& [s, count] : counts)
                  ctx.record(metric, {s[0], s[1], s[2], s[3], s[4], s[5], s[6]}, count);
              });

  setup.gauge({.name = "davit_sandbox_sleeping",
               .help = "The current number of Sandboxes that are suspended for being idle.",
               .labels = {"namespace"}},
              [sandboxes](const davit::Context& ctx, davit::Metric metric) {
                count_sleeping(ctx, sandboxes, metric);
              });

  setup.gauge({.name = "agent_sandbox_build_info",
               .help = "Always 1. The labels identify the plugin's build.",
               .labels = {"git_version", "git_commit", "build_date", "go_version", "compiler", "platform"}},
              [](const davit::Context& ctx, davit::Metric metric) {
                ctx.record(metric,
                           {build::version, build::commit, build::date, "", build::compiler, platform});
              });
}

}  // namespace sandbox
