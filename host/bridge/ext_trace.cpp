#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "tracing/span_exporter.hpp"

namespace davit::bridge {
namespace {

std::uint32_t enabled(const davit_call* call) noexcept {
  return call->phase != Phase::Setup && call->instance.services().spans != nullptr;
}

davit_code begin(davit_call* call, const davit_span_spec* raw, davit_str* traceparent) noexcept {
  return guarded(call, [&] {
    tracing::SpanExporter* const exporter = call->running().spans;
    required(traceparent, "the traceparent") = {};
    if (!exporter) return;
    if (call->on_return) throw Error(Code::Invalid, "this call already has a span");

    const davit_span_spec spec = read_sized(raw);
    auto span = tracing::Span::begin(call->instance.name(), copy(spec.name), view(spec.parent));
    for (const davit_pair& pair : std::span(spec.attributes, spec.attribute_count)) {
      span.attributes.emplace_back(view(pair.key), view(pair.value));
    }
    *traceparent = call->return_borrowed(span.traceparent());
    call->on_return = [call, exporter, span = std::move(span)](davit_code code) mutable {
      span.ended = now();
      if (code != DAVIT_OK) span.error = call->failure();
      exporter->submit(std::move(span));
    };
  });
}

}  // namespace

constinit const davit_trace_ext trace_table{sizeof(davit_trace_ext), enabled, begin};

}  // namespace davit::bridge
