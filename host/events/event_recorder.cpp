#include "events/event_recorder.hpp"

#include "api/client.hpp"
#include "client/object_client.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>

#include <utility>

namespace davit::events {

EventRecorder::EventRecorder(api::Client& client, const Options& options)
    : client_(client),
      options_(options),
      thread_([this](const std::stop_token& stop) { run(os::CancelScope(stop)); }) {}

void EventRecorder::record(const Occurrence& occurrence) {
  const std::scoped_lock lock(mutex_);
  auto write = correlator_.correlate(occurrence, os::Clock::now(), now());
  if (!write) return;
  if (queue_.size() >= options_.queue_limit) {
    log::debug("dropped an event, since too many are waiting", {{"reason", occurrence.reason}});
    return;
  }
  queue_.push_back(std::move(*write));
  changed_.notify_all();
}

bool EventRecorder::flush(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(changed_, lock, [this] { return queue_.empty(); });
}

void EventRecorder::run(const os::CancelScope& scope) {
  os::name_thread("events");
  std::unique_lock lock(mutex_);
  while (!scope.ended() && scope.wait(changed_, lock, [this] { return !queue_.empty(); })) {
    const EventCorrelator::Write write = std::move(queue_.front());
    lock.unlock();
    deliver(write, scope);
    lock.lock();
    queue_.pop_front();
    changed_.notify_all();
  }
}

void EventRecorder::deliver(const EventCorrelator::Write& write, const os::CancelScope& scope) {
  for (int tries = 1; !scope.ended(); ++tries) {
    try {
      send(write, scope);
      return;
    } catch (const Error& error) {
      // The first means that an unanswered try had worked.
      if (error.is_already_exists() || error.has_cause("NamespaceTerminating") ||
          error.code() == Code::Cancelled)
        return;
      if (error.code() == Code::Refused || tries >= options_.tries) {
        log::warning("cannot record an event",
                     {{"reason", write.event["reason"].as_string()}, {"error", error.what()}});
        return;
      }
    }
    scope.sleep(options_.retry_delay);
  }
}

void EventRecorder::send(const EventCorrelator::Write& write, const os::CancelScope& scope) {
  using Verb = client::Operation::Verb;
  const Json& event = write.event;
  const auto request = [&](Verb verb, const Json& body) {
    return client::to_request({"", "v1", "Event", "events"},
                              {.verb = verb,
                               .ns = std::string(event["metadata"]["namespace"].as_string()),
                               .name = std::string(event["metadata"]["name"].as_string()),
                               .body = body.dump(),
                               .field_manager = std::string(event["reportingComponent"].as_string())});
  };
  if (write.repeats) {
    try {
      const Json patch{{"count", event["count"]},
                       {"lastTimestamp", event["lastTimestamp"]},
                       {"message", event["message"]}};
      client_.send(request(Verb::MergePatch, patch), scope);
      return;
    } catch (const Error& error) {
      // Events expire after an hour.
      if (!error.is_not_found()) throw;
    }
  }
  client_.send(request(Verb::Create, event), scope);
}

}  // namespace davit::events
