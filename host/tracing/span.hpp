// Spans, and their W3C traceparent and OTLP formats. Nothing here does I/O.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::tracing {

struct Span {
  /// Begins a span as a child of a W3C traceparent header, or in a new trace if that header is malformed.
  static Span begin(std::string scope, std::string name, std::string_view traceparent);

  [[nodiscard]] std::string traceparent() const;

  /// The instrumentation scope, which is the name of the plugin.
  std::string scope;
  std::string name;
  // The IDs are in hex.
  std::string trace_id;
  std::string id;
  std::string parent_id;
  bool sampled = true;
  std::vector<std::pair<std::string, std::string>> attributes;
  Time began;
  Time ended;
  std::optional<std::string> error;
};

/// Returns an OTLP ExportTraceServiceRequest as JSON.
Json export_request(std::string_view service, std::span<const Span> spans);

}  // namespace davit::tracing
