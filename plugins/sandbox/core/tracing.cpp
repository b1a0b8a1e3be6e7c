#include "sandbox/core/tracing.hpp"

#include "sandbox/core/names.hpp"

#include <davit/error.hpp>

namespace sandbox {
namespace {

using davit::Json;

// The annotation holds a JSON object of W3C trace context headers.
std::string traceparent_in(std::string_view annotation) {
  try {
    return std::string(Json::parse(annotation)["traceparent"].as_string());
  } catch (const davit::Error&) {
    return {};
  }
}

}  // namespace

std::string trace(davit::Context& ctx, std::string_view span, const davit::Object& object) {
  if (!ctx.is_tracing()) return {};
  const std::string_view annotation =
      object["metadata"]["annotations"][annotations::trace_context].as_string();
  const std::string own =
      ctx.begin_span(span, annotation.empty() ? "" : traceparent_in(annotation),
                     {{"k8s.namespace.name", object.ns()}, {"k8s.object.name", object.name()}});
  return annotation.empty() ? Json{{"traceparent", own}}.dump() : std::string();
}

}  // namespace sandbox
