#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/declarations.hpp"
#include "bridge/tables.hpp"

namespace davit::bridge {
namespace {

davit_code declare(davit_call* call, const davit_metric_spec* spec, davit_metric** metric) noexcept {
  return guarded(call, [&] {
    required(metric, "the metric") = &call->declaring().metrics.emplace_back(read_sized(spec));
  });
}

davit_code record(davit_call* call, davit_metric* metric, const davit_str* label_values, std::size_t count,
                  double value) noexcept {
  return guarded(call, [&] { required(metric, "the metric").record({label_values, count}, value); });
}

}  // namespace

constinit const davit_metrics_ext metrics_table{sizeof(davit_metrics_ext), declare, record};

}  // namespace davit::bridge
