#include "tracing/span_exporter.hpp"

#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::tracing {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t full_batch = 512;
constexpr std::size_t most_waiting = 2048;

}  // namespace

SpanExporter::SpanExporter(const std::string& endpoint, std::string service)
    : url_(net::parse_url(endpoint)),
      service_(std::move(service)),
      client_(url_, {.max_body_bytes = std::size_t{1} << 20U}),
      thread_([this](const std::stop_token& stop) { run(os::CancelScope(stop)); }) {}

void SpanExporter::submit(Span span) {
  const std::scoped_lock lock(mutex_);
  if (!span.sampled || waiting_.size() >= most_waiting) return;
  waiting_.push_back(std::move(span));
  if (waiting_.size() == 1 || waiting_.size() == full_batch) changed_.notify_all();
}

bool SpanExporter::flush(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  flushing_ = true;
  changed_.notify_all();
  return scope.wait(changed_, lock, [this] { return waiting_.empty() && !sending_; });
}

void SpanExporter::run(const os::CancelScope& scope) {
  os::name_thread("spans");
  std::unique_lock lock(mutex_);
  while (!scope.ended() && scope.wait(changed_, lock, [this] { return !waiting_.empty(); })) {
    scope.within(1s).wait(changed_, lock, [this] { return flushing_ || waiting_.size() >= full_batch; });
    const std::vector<Span> batch = std::exchange(waiting_, {});
    sending_ = true;
    lock.unlock();
    send(batch, scope);
    lock.lock();
    sending_ = false;
    changed_.notify_all();
  }
}

void SpanExporter::send(const std::vector<Span>& batch, const os::CancelScope& scope) {
  const std::string body = export_request(service_, batch).dump();
  const std::string target = concat(url_.path.substr(0, url_.path.find_last_not_of('/') + 1), "/v1/traces");
  try {
    const net::Request request{
        .method = "POST", .target = target, .headers = {{"Content-Type", "application/json"}}, .body = body};
    const int status = client_.send(request, scope.within(10s)).status;
    if (status / 100 != 2) throw Error(Code::Failed, concat("the collector answered ", status));
    failing_ = false;
  } catch (const Error& error) {
    if (!scope.ended() && !std::exchange(failing_, true))
      log::warning("dropping spans", {{"error", error.what()}});
  }
}

}  // namespace davit::tracing
