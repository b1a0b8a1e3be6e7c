#include "cache/reflector.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/informer.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <utility>

namespace davit::cache {
namespace {

// These say nothing about the version reached, so the watch can go on from it. After anything else,
// a version that is gone (410) or ahead of the server (504) included, only a list is sure.
bool can_resume(const Error& error) {
  return error.code() == Code::Unreachable || error.code() == Code::TimedOut || error.http_code() == 429 ||
         error.http_code() == 401;
}

// A stream that breaks or outlives its deadline has ended like any other.
std::string_view read_until_end(api::Stream& stream) {
  try {
    return stream.read();
  } catch (const Error& error) {
    log::debug("a watch was cut off", {{"error", error.what()}});
    return {};
  }
}

os::Instant next_resync(const WatchTiming& timing) {
  return os::Clock::now() + os::jittered(timing.resync * 9 / 10, 2.0 / 9);
}

}  // namespace

Reflector::Reflector(Informer& informer, api::Client& client, api::Discovery& discovery,
                     const WatchTiming& timing)
    : informer_(informer),
      client_(client),
      discovery_(discovery),
      timing_(timing),
      backoff_(timing.backoff),
      next_resync_(next_resync(timing)),
      thread_([this](const std::stop_token& stop) { run(os::Scope(stop)); }) {}

void Reflector::look_again() {
  const std::scoped_lock lock(mutex_);
  nudged_ = true;
  nudge_.notify_all();
}

void Reflector::run(const os::Scope& scope) {
  const WatchSpec& spec = informer_.spec();
  os::name_thread(concat("watch ", spec.kind));
  while (!scope.ended()) {
    try {
      const auto resource = discovery_.resolve(spec.api_version, spec.kind, scope);
      if (position_.empty()) list(*resource, scope);
      watch(*resource, scope);
      resync_if_due();
    } catch (const Error& error) {
      recover(error, scope);
    } catch (const std::exception& error) {
      recover(Error(Code::Failed, error.what()), scope);
    }
  }
}

void Reflector::list(const api::Resource& resource, const os::Scope& scope) {
  Store& store = informer_.store();
  const Store::Ticket ticket = store.begin_list();
  const Listing listing = list_all(client_, resource, informer_.spec(), scope,
                                   [&](ObjectPtr object) { return store.share(std::move(object)); });
  if (listing.version.empty()) throw Error(Code::Invalid, "the list has no resourceVersion");
  informer_.replace(ticket, listing);
  position_ = listing.version;
  kind_missing_ = false;
  log::debug("listed",
             {{"watch", informer_.spec().to_string()}, {"objects", concat(listing.objects.size())}});
}

void Reflector::watch(const api::Resource& resource, const os::Scope& scope) {
  const WatchSpec& spec = informer_.spec();
  const auto timeout = std::chrono::floor<std::chrono::seconds>(os::jittered(timing_.timeout, 1.0));
  api::Request request = collection_request(resource, spec);
  if (spec.metadata_only) {
    request.accept = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
  }
  request.query.insert(request.query.end(), {{"watch", "true"},
                                             {"resourceVersion", position_},
                                             {"allowWatchBookmarks", "true"},
                                             {"timeoutSeconds", concat(timeout.count())}});

  const os::Instant began = os::Clock::now();
  const auto stream = client_.open(request, scope.within(timeout + timing_.grace));
  // Readers may have turned away what they heard of during the refusal.
  if (informer_.health().note_watching()) informer_.resync();
  if (std::exchange(failing_, false)) log::info("watching again", {{"watch", spec.to_string()}});

  bool heard = false;
  const std::function handle = [&](const WatchEvent& event) {
    informer_.apply(event);
    position_ = event.object->version();
    heard = true;
  };
  WatchDecoder decoder(spec.shape());
  for (auto bytes = read_until_end(*stream); !bytes.empty(); bytes = read_until_end(*stream)) {
    decoder.feed(bytes, handle);
  }
  informer_.store().advance(position_);
  if (!heard && os::Clock::now() - began < timing_.shortest) {
    throw Error(Code::Failed, "the server ended the watch at once");
  }
}

void Reflector::resync_if_due() {
  if (os::Clock::now() < next_resync_) return;
  informer_.resync();
  next_resync_ = next_resync(timing_);
}

void Reflector::recover(const Error& error, const os::Scope& scope) {
  if (scope.ended()) return;
  if (!can_resume(error)) position_.clear();
  const bool missing = error.code() == Code::NoSuchKind || error.http_code() == 404;
  // The kind may come back with another plural or scope.
  if (missing) discovery_.forget(informer_.spec().api_version);
  informer_.health().note_failure(error);
  if (missing) {
    wait_for_kind(scope);
    return;
  }
  const auto delay = std::chrono::ceil<std::chrono::milliseconds>(backoff_.after_failure(os::Clock::now()));
  // Falling behind the server's short history is routine.
  const bool routine = error.http_code() == 410;
  failing_ = failing_ || !routine;
  const std::string watch = informer_.spec().to_string();
  const std::string retry = format_duration(delay);
  log::write(routine ? log::Level::Debug : log::Level::Warning, "cannot list and watch",
             {{{"watch", watch}, {"error", error.what()}, {"retry_in", retry}}});
  scope.sleep(delay);
}

void Reflector::wait_for_kind(const os::Scope& scope) {
  if (!std::exchange(kind_missing_, true)) {
    log::info("waiting for a kind that the API server does not serve",
              {{"watch", informer_.spec().to_string()}});
    // Its objects went with its CRD. A cache that was never filled stays so, and its controllers wait.
    if (informer_.synced()) informer_.replace(informer_.store().begin_list(), {});
  }
  std::unique_lock lock(mutex_);
  scope.within(timing_.poll).wait(nudge_, lock, [this] { return nudged_; });
  nudged_ = false;
}

}  // namespace davit::cache
