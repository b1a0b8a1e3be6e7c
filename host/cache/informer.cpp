#include "cache/informer.hpp"

#include <utility>

namespace davit::cache {
namespace {

// The wait needs a limit, because the event may have arrived and been superseded before the write's reply
// did.
constexpr auto longest_wait_for_event = std::chrono::seconds(10);

}  // namespace

Informer::Informer(WatchSpec spec) : spec_(std::move(spec)), transform_(spec_.transform()), matcher_(spec_) {}

os::Cleanup Informer::subscribe(Handler handler) {
  const std::scoped_lock lock(delivery_);
  for (const json::ObjectPtr& object : store_.watched()) handler({nullptr, object, true});
  return os::Cleanup([this, position = handlers_.insert(handlers_.end(), std::move(handler))] {
    const std::scoped_lock leaving(delivery_);
    handlers_.erase(position);
  });
}

bool Informer::wait_until_synced(const os::CancelScope& scope, os::Instant since) {
  std::unique_lock lock(delivery_);
  return scope.wait(list_ended_, lock, [&] { return listed_ >= since; });
}

bool Informer::wait_until_synced_or_forbidden(const os::CancelScope& scope, os::Instant since) {
  std::unique_lock lock(delivery_);
  return scope.wait(list_ended_, lock, [&] { return listed_ >= since || health_.is_forbidden(); });
}

bool Informer::synced(os::Instant since) {
  const std::scoped_lock lock(delivery_);
  return listed_ >= since;
}

json::ObjectPtr Informer::as_cached(const json::ObjectPtr& whole) const {
  if (!matcher_.includes(*whole)) return nullptr;
  return transform_.keep ? json::Object::read(whole->text(), transform_) : whole;
}

void Informer::record_write(const json::ObjectPtr& reply, const os::CancelScope& scope) {
  const Name name = name_of(*reply);
  const json::ObjectPtr cached = as_cached(reply);
  if (!cached) {
    static_cast<void>(store_.record_write(name, reply->version(), nullptr));
    return;
  }
  // Only the API server can convert a reply to another API version, so in that case wait for the watch event.
  if (reply->field(json::Object::Field::ApiVersion) == spec_.api_version &&
      store_.record_write(name, reply->version(), cached)) {
    return;
  }
  store_.await(name, reply->version(), scope.within(longest_wait_for_event));
}

void Informer::replace(Store::ListSequence sequence, const ListResult& result, os::Instant began) {
  const std::scoped_lock lock(delivery_);
  const std::vector<Change> changes = store_.replace(sequence, result.objects, result.version);
  // A result with no resourceVersion is not a real list. It only empties the cache of a kind that is no
  // longer served.
  if (!result.version.empty()) health_.note_listed();
  deliver(changes);
  listed_ = began;
  list_ended_.notify_all();
}

void Informer::apply(const WatchEvent& event) {
  const std::scoped_lock lock(delivery_);
  switch (event.type) {
    case WatchEvent::Type::Changed:
      deliver(store_.upsert(event.object));
      break;
    case WatchEvent::Type::Deleted:
      deliver(store_.erase(event.object));
      break;
    case WatchEvent::Type::Bookmark:
      store_.advance(event.object->version());
      break;
  }
}

void Informer::resync() {
  const std::scoped_lock lock(delivery_);
  for (const json::ObjectPtr& object : store_.watched()) deliver({{object, object, true}});
}

void Informer::note_failure(const Error& error) {
  const std::scoped_lock lock(delivery_);
  health_.note_failure(error);
  list_ended_.notify_all();
}

void Informer::deliver(const std::vector<Change>& changes) const {
  for (const Change& change : changes) {
    for (const Handler& handler : handlers_) handler(change);
  }
}

}  // namespace davit::cache
