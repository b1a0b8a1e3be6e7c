#include "cache/informer.hpp"

#include <utility>

namespace davit::cache {
namespace {

// The event may have come and been superseded before the reply, and then it never comes again.
constexpr auto longest_wait_for_event = std::chrono::seconds(10);

}  // namespace

Informer::Informer(WatchSpec spec) : spec_(std::move(spec)), shape_(spec_.shape()), membership_(spec_) {}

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
  return scope.wait(became_synced_, lock, [&] { return listed_ >= since; });
}

bool Informer::synced() {
  const std::scoped_lock lock(delivery_);
  return listed_.has_value();
}

void Informer::record_write(const json::ObjectPtr& reply, const os::CancelScope& scope) {
  const Name name = name_of(*reply);
  if (!membership_.includes(*reply)) {
    static_cast<void>(store_.record_write(name, reply->version(), nullptr));
    return;
  }
  // Only the server can convert a reply to another version.
  if (reply->field(json::Object::Field::ApiVersion) == spec_.api_version &&
      store_.record_write(name, reply->version(),
                          shape_.keep ? json::Object::read(reply->text(), shape_) : reply)) {
    return;
  }
  store_.await(name, reply->version(), scope.within(longest_wait_for_event));
}

void Informer::replace(Store::Ticket ticket, const Listing& listing, os::Instant began) {
  const std::scoped_lock lock(delivery_);
  const std::vector<Change> changes = store_.replace(ticket, listing.objects, listing.version);
  // A listing with no version only empties the cache of a kind that is gone.
  if (!listing.version.empty()) health_.note_listed();
  deliver(changes);
  listed_ = began;
  became_synced_.notify_all();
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

void Informer::deliver(const std::vector<Change>& changes) const {
  for (const Change& change : changes) {
    for (const Handler& handler : handlers_) handler(change);
  }
}

}  // namespace davit::cache
