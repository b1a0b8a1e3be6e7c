// Spans and their two formats. Nothing here does I/O.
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
  /// Begins now, under a W3C traceparent header, or in a new trace if that is malformed.
  static Span begin(std::string scope, std::string name, std::string_view traceparent);

  [[nodiscard]] std::string traceparent() const;

  /// The plugin that made it.
  std::string scope;
  std::string name;
  // In hex.
  std::string trace_id;
  std::string id;
  std::string parent_id;
  bool sampled = true;
  std::vector<std::pair<std::string, std::string>> attributes;
  Time began;
  Time ended;
  std::optional<std::string> error;
};

/// An OTLP ExportTraceServiceRequest.
Json export_request(std::string_view service, std::span<const Span> spans);

}  // namespace davit::tracing
