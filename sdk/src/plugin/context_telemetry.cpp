// Context's Events, metrics, logs and spans.

#include <davit/context.hpp>

#include "boundary.hpp"

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::tables;
using detail::to_abi;

std::vector<davit_pair> pairs_to_abi(Pairs pairs) {
  std::vector<davit_pair> converted;
  converted.reserve(pairs.size());
  for (const auto& [key, value] : pairs) converted.push_back({to_abi(key), to_abi(value)});
  return converted;
}

void record_event(davit_call* call, bool warning, const Object& about, std::string_view reason,
                  std::string_view message, std::string_view source) {
  const davit_event event{sizeof event,   warning,         about.raw(),
                          to_abi(reason), to_abi(message), to_abi(source)};
  check(call, tables().events[&davit_events_ext::record](call, &event));
}

}  // namespace

void Context::event(const Object& about, std::string_view reason, std::string_view message,
                    std::string_view source) {
  record_event(call_, false, about, reason, message, source);
}

void Context::warning_event(const Object& about, std::string_view reason, std::string_view message,
                            std::string_view source) {
  record_event(call_, true, about, reason, message, source);
}

void Context::record(Metric metric, std::initializer_list<std::string_view> label_values,
                     double value) const {
  const auto values = detail::all_to_abi(label_values);
  check(call_,
        tables().metrics[&davit_metrics_ext::record](call_, metric.raw, values.data(), values.size(), value));
}

void Context::remove_series([[maybe_unused]] Metric metric,
                            [[maybe_unused]] std::initializer_list<std::string_view> label_values) const {
  detail::require_abi_minor(1, "removing a series");
#if DAVIT_ABI_MINOR >= 1
  const auto values = detail::all_to_abi(label_values);
  check(call_,
        tables().metrics[&davit_metrics_ext::remove_series](call_, metric.raw, values.data(), values.size()));
#endif
}

void Context::log(davit_level level, std::string_view message, Pairs fields) const {
  const auto pairs = pairs_to_abi(fields);
  tables().host->log(call_, level, to_abi(message), pairs.data(), pairs.size());
}

bool Context::is_tracing() const noexcept {
  const auto ask = tables().trace.find(&davit_trace_ext::enabled);
  return ask && ask(call_) != 0;
}

std::string Context::begin_span(std::string_view name, std::string_view parent, Pairs attributes) {
  if (!is_tracing()) return {};
  const auto pairs = pairs_to_abi(attributes);
  const davit_span_spec spec{sizeof spec, to_abi(name), to_abi(parent), pairs.data(), pairs.size()};
  davit_str traceparent{};
  check(call_, tables().trace[&davit_trace_ext::begin](call_, &spec, &traceparent));
  return std::string(from_abi(traceparent));
}

}  // namespace davit
