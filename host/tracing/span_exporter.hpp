#pragma once

#include "net/client.hpp"
#include "os/cancel_scope.hpp"
#include "tracing/span.hpp"

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace davit::tracing {

/// Sends spans to a collector as OTLP/HTTP with JSON, in the background and with no retries. This class is
/// thread-safe.
class SpanExporter {
 public:
  /// `endpoint` is the collector's base URL. Throws `Code::Invalid` if it is not a valid URL.
  SpanExporter(const std::string& endpoint, std::string service);

  /// Queues a span without blocking. If the queue is full, the span is dropped.
  void submit(Span span);

  /// Sends the queued spans now. Returns false if the scope ends first.
  bool flush(const os::CancelScope& scope);

 private:
  void run(const os::CancelScope& scope);
  void send(const std::vector<Span>& batch, const os::CancelScope& scope);

  const net::Url url_;
  const std::string service_;
  net::Client client_;
  bool failing_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Span> waiting_;
  bool sending_ = false;
  bool flushing_ = false;
  std::jthread thread_;
};

}  // namespace davit::tracing
