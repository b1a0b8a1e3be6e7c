#include "cache/reflector.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/informer.hpp"
#include "cache/resource_version.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace davit::cache {
namespace {

// After this many reads, a busy watch lets the others in its queue deliver their events.
constexpr int reads_per_step = 4;

// After these errors the last resourceVersion is still valid, so the watch can resume from it. After any
// other, such as a resourceVersion that is too old (410) or too new (504), the cache must relist.
bool can_resume(const Error& error) {
  return error.code() == Code::Unreachable || error.code() == Code::TimedOut || error.http_code() == 429 ||
         error.http_code() == 401;
}

bool has_decreased(std::string_view before, std::string_view now) {
  return std::is_lt(compare_versions(now, before));
}

os::Instant next_resync(const WatchTiming& timing) {
  return os::Clock::now() + os::jittered(timing.resync * 9 / 10, 2.0 / 9);
}

std::string describe_without_namespace(WatchSpec spec) {
  spec.ns.clear();
  return spec.to_string();
}

}  // namespace

struct Reflector::OpenWatch {
  std::unique_ptr<api::Watch> stream;
  WatchDecoder decoder;
  os::Instant began;
  /// The API server was asked to end the watch after this long.
  os::Duration timeout;
  std::optional<os::Instant> last_event;
};

Reflector::Reflector(Informer& informer, const Deps& deps)
    : informer_(informer),
      deps_(deps),
      family_(describe_without_namespace(informer.spec())),
      backoff_(deps.timing.backoff),
      next_resync_(next_resync(deps.timing)),
      task_(deps.scheduler, queue_of(Stage::Waiting), [this] { return step(); }) {}

Reflector::~Reflector() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    round_.request_stop();
  }
  task_.stop();
  // An open watch wakes the task, so it must be closed before the task is destroyed.
  watch_.reset();
}

void Reflector::retry_now() {
  nudged_ = true;
  task_.wake();
}

void Reflector::relist_if_older_than(os::Instant time) {
  const std::scoped_lock lock(mutex_);
  oldest_allowed_list_ = std::max(oldest_allowed_list_, time);
  if (list_began_ < oldest_allowed_list_ && round_.request_stop()) task_.wake();
}

// A step can run before the time that the last one asked for, so each stage checks what it is waiting for.
Reflector::Next Reflector::step() {
  try {
    switch (stage_) {
      case Stage::Listing:
        return list_or_check_version();
      case Stage::Opening:
        return open_watch();
      case Stage::Watching:
        return deliver_events();
      case Stage::Waiting:
        break;
    }
    return begin_round_if_due();
  } catch (const Error& error) {
    return recover(error);
  } catch (const std::exception& error) {
    return recover(Error(Code::Failed, error.what()));
  }
}

Reflector::Next Reflector::enter(Stage stage, os::Instant at) {
  stage_ = stage;
  return {queue_of(stage), at};
}

std::string Reflector::queue_of(Stage stage) const {
  return concat(static_cast<int>(stage), " ", family_);
}

Reflector::Next Reflector::begin_round_if_due() {
  const bool nudged = polling_for_kind_ && nudged_.exchange(false);
  if (nudged || scope_.cancelled() || os::Clock::now() >= next_round_) return begin_round();
  return enter(Stage::Waiting, next_round_);
}

Reflector::Next Reflector::begin_round() {
  polling_for_kind_ = false;
  resource_.reset();
  const std::scoped_lock lock(mutex_);
  if (stopping_) return enter(Stage::Waiting, os::Instant::max());
  must_list_ = must_list_ || list_began_ < std::max(oldest_allowed_list_, deps_.last_restore.load());
  if (must_list_) list_began_ = os::Clock::now();
  round_ = {};
  scope_ = os::CancelScope(round_.get_token());
  return enter(must_list_ || was_interrupted_ ? Stage::Listing : Stage::Opening);
}

Reflector::Next Reflector::list_or_check_version() {
  if (must_list_) {
    list();
  } else if (has_decreased(last_resource_version_,
                           current_version(deps_.client, resource(), informer_.spec(), scope_))) {
    // The API server would accept a watch from a resourceVersion that it has not reached, and send no events.
    // So make all caches relist.
    deps_.last_restore = os::Clock::now();
    return begin_round();
  }
  return enter(Stage::Opening);
}

void Reflector::list() {
  Store& store = informer_.store();
  const std::string watch = informer_.spec().to_string();
  const api::Resource& listed = resource();
  const Store::ListSequence sequence = store.begin_list();
  const ListResult result = list_all(deps_.client, listed, informer_.spec(), scope_,
                                     [&](json::ObjectPtr object) { return store.share(std::move(object)); });
  if (result.version.empty()) throw Error(Code::Invalid, "the list has no resourceVersion");
  if (has_decreased(last_resource_version_, result.version)) {
    log::warning("resourceVersions have gone back, as after a restore of etcd, so the cache is listed again",
                 {{"watch", watch}, {"from", last_resource_version_}, {"to", result.version}});
  }
  informer_.replace(sequence, result, list_began_);
  last_resource_version_ = result.version;
  must_list_ = false;
  was_interrupted_ = false;
  kind_missing_ = false;
  log::debug("listed", {{"watch", watch}, {"objects", concat(result.objects.size())}});
}

Reflector::Next Reflector::open_watch() {
  const WatchSpec& spec = informer_.spec();
  const WatchTiming& timing = deps_.timing;
  const auto timeout = std::chrono::floor<std::chrono::seconds>(os::jittered(timing.timeout, 1.0));
  api::Request request = collection_request(resource(), spec);
  if (spec.metadata_only) {
    request.accept = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
  }
  request.query.insert(request.query.end(), {{"watch", "true"},
                                             {"resourceVersion", last_resource_version_},
                                             {"allowWatchBookmarks", "true"},
                                             {"timeoutSeconds", concat(timeout.count())}});

  const os::Instant began = os::Clock::now();
  auto stream = deps_.client.open(request, scope_.within(std::min(timing.accept, timeout + timing.grace)));
  watch_ = std::make_unique<OpenWatch>(
      OpenWatch{std::move(stream), WatchDecoder(spec.transform()), began, timeout});
  // While this watch got 403, reconcilers may have skipped its objects. It works again, so enqueue them all.
  if (informer_.health().note_watching()) informer_.resync();
  if (std::exchange(failing_, false)) log::info("watching again", {{"watch", spec.to_string()}});
  return enter(Stage::Watching);
}

Reflector::Next Reflector::deliver_events() {
  const std::function handle = [this](const WatchEvent& event) {
    informer_.apply(event);
    last_resource_version_ = event.object->version();
  };
  const os::CancelScope lifetime(scope_.stop_token(), watch_->began + watch_->timeout + deps_.timing.grace);
  for (int reads = 0; reads < reads_per_step; ++reads) {
    std::optional<std::string> bytes;
    try {
      lifetime.check();
      bytes = watch_->stream->try_read([this] { task_.wake(); });
    } catch (const Error& error) {
      log::debug("a watch was interrupted",
                 {{"watch", informer_.spec().to_string()}, {"error", error.what()}});
      return end_watch(true);
    }
    if (!bytes) return enter(Stage::Watching, lifetime.deadline());
    if (bytes->empty()) return end_watch(false);
    watch_->decoder.feed(*bytes, handle);
    watch_->last_event = os::Clock::now();
  }
  return enter(Stage::Watching);
}

Reflector::Next Reflector::end_watch(bool broken) {
  const WatchTiming& timing = deps_.timing;
  const std::unique_ptr<OpenWatch> watch = std::move(watch_);
  informer_.store().advance(last_resource_version_);
  const os::Instant ended = os::Clock::now();
  // The API server routinely ends a watch at its timeout, and during a burst of events that the host reads
  // too slowly.
  const bool routine = ended - watch->began >= watch->timeout ||
                       (watch->last_event && ended - *watch->last_event < timing.shortest);
  was_interrupted_ = broken || !routine;
  if (!watch->last_event && ended - watch->began < timing.shortest)
    throw Error(Code::Failed, "the server ended the watch at once");
  if (ended >= next_resync_) {
    informer_.resync();
    next_resync_ = next_resync(timing);
  }
  return begin_round();
}

// The list and the watch of one round use the same resource.
const api::Resource& Reflector::resource() {
  const WatchSpec& spec = informer_.spec();
  if (!resource_) resource_ = deps_.discovery.resolve(spec.api_version, spec.kind, scope_);
  return *resource_;
}

Reflector::Next Reflector::recover(const Error& failure) {
  watch_.reset();
  const Error error = failure.http_code() == 404 ? consult_discovery(failure) : failure;
  if (scope_.ended()) return begin_round();
  must_list_ = must_list_ || !can_resume(error);
  was_interrupted_ = true;
  informer_.note_failure(error);
  if (error.code() == Code::NoSuchKind) return wait_for_kind();
  const auto delay = std::chrono::ceil<std::chrono::milliseconds>(backoff_.after_failure(os::Clock::now()));
  // A 410 is routine: it only means that the resourceVersion is older than the API server's watch cache.
  const bool routine = error.http_code() == 410;
  failing_ = failing_ || !routine;
  const std::string watch = informer_.spec().to_string();
  const std::string retry = format_duration(delay);
  log::write(routine ? log::Level::Debug : log::Level::Warning, "cannot list and watch",
             {{{"watch", watch}, {"error", error.what()}, {"retry_in", retry}}});
  return wait(delay);
}

// A proxy can return 404 too, so only discovery decides that the kind is gone. The kind may also have been
// recreated with another plural or scope. Returns discovery's error if there is one, or else `not_found`.
Error Reflector::consult_discovery(const Error& not_found) {
  must_list_ = true;
  deps_.discovery.forget(informer_.spec().api_version);
  resource_.reset();
  try {
    resource();
    return not_found;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return {Code::Failed, error.what()};
  }
}

Reflector::Next Reflector::wait_for_kind() {
  if (!std::exchange(kind_missing_, true)) {
    log::info("waiting for a kind that the API server does not serve",
              {{"watch", informer_.spec().to_string()}});
  }
  // The kind's objects were deleted with its CRD, so empty the cache. A cache that never synced stays
  // unsynced, and its controllers keep waiting.
  if (informer_.synced()) informer_.replace(informer_.store().begin_list(), {}, list_began_);
  polling_for_kind_ = true;
  return wait(deps_.timing.poll);
}

// The next step runs at once, since a wake-up that came while this one was queued has not been acted on.
Reflector::Next Reflector::wait(os::Duration delay) {
  next_round_ = os::Clock::now() + delay;
  return enter(Stage::Waiting);
}

}  // namespace davit::cache
