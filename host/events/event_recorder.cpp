#include "events/event_recorder.hpp"

#include "client/named_object.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>

#include <utility>

namespace davit::events {

EventRecorder::EventRecorder(api::Client& client, const Options& options)
    : client_(client),
      options_(options),
      thread_([this](const std::stop_token& stop) { run(os::CancelScope(stop)); }) {}

void EventRecorder::record(const EventInput& input) {
  const std::scoped_lock lock(mutex_);
  auto write = correlator_.correlate(input, os::Clock::now(), now());
  if (!write) return;
  if (queue_.size() >= options_.queue_limit) {
    log::debug("dropped an Event, because the queue is full", {{"reason", input.reason}});
    return;
  }
  queue_.push_back({std::move(*write), input.before_send});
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
    const Queued queued = std::move(queue_.front());
    lock.unlock();
    deliver(queued, scope);
    lock.lock();
    queue_.pop_front();
    changed_.notify_all();
  }
}

void EventRecorder::deliver(const Queued& queued, const os::CancelScope& scope) {
  for (int tries = 1; !scope.ended(); ++tries) {
    try {
      send(queued, scope);
      return;
    } catch (const Error& error) {
      // AlreadyExists means that an earlier attempt succeeded although it got no response.
      if (error.is_already_exists() || error.has_cause("NamespaceTerminating") ||
          error.code() == Code::Cancelled)
        return;
      if (error.code() == Code::Refused || tries >= options_.tries) {
        log::warning("cannot record an event",
                     {{"reason", queued.write.event["reason"].as_string()}, {"error", error.what()}});
        return;
      }
    }
    scope.sleep(options_.retry_delay);
  }
}

void EventRecorder::send(const Queued& queued, const os::CancelScope& scope) {
  using Verb = client::Operation::Verb;
  const Json& event = queued.write.event;
  const client::NamedObject object(client_, {"", "v1", "Event", "events"},
                                   std::string(event["metadata"]["namespace"].as_string()),
                                   std::string(event["metadata"]["name"].as_string()));
  const std::string source(event["reportingComponent"].as_string());
  if (queued.write.repeats) {
    try {
      const Json patch{{"count", event["count"]},
                       {"lastTimestamp", event["lastTimestamp"]},
                       {"message", event["message"]}};
      object.send({.verb = Verb::MergePatch,
                   .body = patch.dump(),
                   .field_manager = source,
                   .before_send = queued.before_send},
                  scope);
      return;
    } catch (const Error& error) {
      // Events expire after an hour, so the one to patch may be gone. It is then created again.
      if (!error.is_not_found()) throw;
    }
  }
  object.send({.verb = Verb::Create,
               .body = event.dump(),
               .field_manager = source,
               .before_send = queued.before_send},
              scope);
}

}  // namespace davit::events
