#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/handles.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"

namespace davit::bridge {
namespace {

davit_code declare(davit_call* call, const davit_metric_spec* spec, davit_metric** metric) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    davit_metric*& handle = required(metric, "the metric");
    handle = &call->instance.handles().metrics.emplace_back(read_sized(spec));
    declarations.metrics.push_back({handle->name(), handle->keeps_series_by_namespace()});
  });
}

davit_code record(davit_call* call, davit_metric* metric, const davit_str* label_values, std::size_t count,
                  double value) noexcept {
  return guarded(call, [&] { required(metric, "the metric").record({label_values, count}, value); });
}

davit_code remove_series(davit_call* call, davit_metric* metric, const davit_str* label_values,
                         std::size_t count) noexcept {
  return guarded(call, [&] { required(metric, "the metric").remove_series({label_values, count}); });
}

}  // namespace

constinit const davit_metrics_ext metrics_table{sizeof(davit_metrics_ext), declare, record, remove_series};

}  // namespace davit::bridge
