#include "tracing/span.hpp"

#include "api/identity.hpp"

#include <davit/text.hpp>

#include <map>

namespace davit::tracing {
namespace {

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_id(std::string_view text, std::size_t digits) {
  return is_hex(text, digits) && text.find_first_not_of('0') != std::string_view::npos;
}

// The ID is the end of a UUID, because samplers expect the last bytes to be random.
std::string new_id(std::size_t digits) {
  std::string text = api::new_uuid();
  std::erase(text, '-');
  return text.substr(text.size() - digits);
}

Json attribute(std::string_view key, std::string_view value) {
  return {{"key", key}, {"value", {{"stringValue", value}}}};
}

// OTLP writes 64-bit numbers as strings.
std::string nanoseconds(Time time) {
  return concat(std::chrono::nanoseconds(time.time_since_epoch()).count());
}

Json describe(const Span& span) {
  constexpr int kind_internal = 1;
  constexpr int status_error = 2;
  Json described{{"traceId", span.trace_id},
                 {"spanId", span.id},
                 {"name", span.name},
                 {"kind", kind_internal},
                 {"startTimeUnixNano", nanoseconds(span.began)},
                 {"endTimeUnixNano", nanoseconds(span.ended)}};
  if (!span.parent_id.empty()) described.set("parentSpanId", span.parent_id);
  if (span.error) described.set("status", {{"code", status_error}, {"message", truncate(*span.error, 1024)}});
  for (const auto& [key, value] : span.attributes) described.edit("attributes").push(attribute(key, value));
  return described;
}

}  // namespace

Span Span::begin(std::string scope, std::string name, std::string_view traceparent) {
  Span span{.scope = std::move(scope), .name = std::move(name), .id = new_id(16), .began = now()};
  const auto parts = split(traceparent, '-');
  // A later version of the header may have more parts, but the first four keep their meaning.
  const bool well_formed = parts.size() >= 4 && is_hex(parts[0], 2) && parts[0] != "ff" &&
                           (parts[0] != "00" || parts.size() == 4) && is_id(parts[1], 32) &&
                           is_id(parts[2], 16) && is_hex(parts[3], 2);
  span.trace_id = well_formed ? std::string(parts[1]) : new_id(32);
  if (well_formed) {
    span.parent_id = parts[2];
    span.sampled = std::string_view("13579bdf").find(parts[3].back()) != std::string_view::npos;
  }
  return span;
}

std::string Span::traceparent() const {
  return concat("00-", trace_id, "-", id, sampled ? "-01" : "-00");
}

Json export_request(std::string_view service, std::span<const Span> spans) {
  std::map<std::string_view, Json> by_scope;
  for (const Span& span : spans) by_scope[span.scope].push(describe(span));
  Json resource{{"resource", {{"attributes", Json::array({attribute("service.name", service)})}}}};
  for (auto& [scope, described] : by_scope) {
    resource.edit("scopeSpans").push(Json{{"scope", {{"name", scope}}}}.set("spans", std::move(described)));
  }
  Json request;
  request.edit("resourceSpans").push(std::move(resource));
  return request;
}

}  // namespace davit::tracing
