#include "sandbox/router/route_table.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/router/target.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace sandbox::router {
namespace {

using davit::Object;

constexpr std::uint32_t confirming_workers = 8;
// An API server that takes longer than this counts as unreachable.
constexpr std::chrono::seconds confirmation_timeout(3);
constexpr std::chrono::milliseconds probe_interval(500);
constexpr std::chrono::seconds outage_memory(10);

constexpr std::size_t routes_per_generation = 50'000;
constexpr std::chrono::seconds route_eviction_interval(10);
// Clients can make up any number of names. Past this many in one interval, the cache alone answers for them.
constexpr std::size_t max_uncached_entries = 1000;

Instant steady_now() {
  return std::chrono::steady_clock::now();
}

// Returns the Sandbox followed by its Pods, which is an empty list if the cache lacks the Sandbox. Returns
// nothing if the host does not watch its namespace.
std::optional<std::vector<Object>> read_caches(const davit::Context& ctx, davit::Cache sandboxes,
                                               davit::Cache pods, const davit::Key& key) {
  try {
    std::optional<Object> sandbox = ctx.get(sandboxes, key);
    if (!sandbox) return std::vector<Object>();
    std::vector<Object> objects = ctx.owned_by(pods, *sandbox);
    objects.insert(objects.begin(), *std::move(sandbox));
    return objects;
  } catch (const davit::Error& error) {
    if (error.code() != davit::Code::Invalid) throw;
    return std::nullopt;
  }
}

Route route_of_cached(std::span<const Object> objects) {
  if (objects.empty()) return {};
  std::vector<davit::Json> pods;
  for (const Object& pod : objects.subspan(1)) pods.push_back(pod.json());
  return route_of(objects.front().json(), pods);
}

// The Pod is read after the Sandbox. The sandbox plugin deletes a Pod before it resumes the Sandbox, so a
// Sandbox that is seen running is never paired with a Pod that is about to be deleted for its suspension.
Route fetch_route(davit::Context& ctx, const davit::Key& key, std::span<const std::string> cached_pods) {
  const std::optional<Object> sandbox = ctx.fetch(sandbox_kind, key);
  Route without_pod = route_of(davit::json_of(sandbox), {});
  if (without_pod.availability != Availability::Starting) return without_pod;

  // The annotation only suggests a name. `route_of` checks that the Sandbox controls the Pod.
  std::set<std::string_view> names{key.name, davit::annotation(sandbox->json(), annotations::pod_name)};
  names.insert(cached_pods.begin(), cached_pods.end());
  std::vector<davit::Json> pods;
  for (const std::string_view name : names) {
    if (!davit::is_dns_subdomain(name)) continue;
    if (const auto pod = ctx.fetch(davit::kinds::pod, {key.ns, std::string(name)}))
      pods.push_back(pod->json());
  }
  return route_of(sandbox->json(), pods);
}

// Returns whether the API server gave no answer, as opposed to refusing to give one.
bool is_outage(const davit::Error& error) {
  using enum davit::Code;
  return error.code() == Unreachable || error.code() == TimedOut || error.http_code() == 429 ||
         error.http_code() >= 500;
}

}  // namespace

RouteTable::RouteTable(davit::Setup& setup, const davit::Listener& listener, PeriodicTasks& tasks)
    : listener_(listener),
      sandboxes_(setup.watch(sandbox_kind, {.keep = {"spec.operatingMode", "status.conditions.reason",
                                                     "status.conditions.type"}})),
      pods_(setup.watch(davit::kinds::pod,
                        {.labels = labels::tracking,
                         .keep = {"spec.hostNetwork", "status.conditions.status", "status.conditions.type",
                                  "status.phase", "status.podIPs"}})),
      controller_(setup
                      .controller("router-confirm", std::bind_front(&RouteTable::reconcile, this),
                                  {.workers = confirming_workers,
                                   .timeout = confirmation_timeout,
                                   .longest_retry = outage_memory,
                                   .without_leadership = true})
                      .reads(sandboxes_)
                      .reads(pods_)
                      .handle()),
      entries_(routes_per_generation) {
  tasks.add("evict-routes", route_eviction_interval, [this](davit::Context& /*ctx*/) { evict(); });
}

Resolution RouteTable::resolve(const davit::Context& ctx, const davit::Key& sandbox, std::string_view tag) {
  const std::scoped_lock lock(mutex_);
  const Entry* const entry = current_entry(ctx, sandbox, tag);
  if (entry == nullptr) return {.route = std::make_shared<const Route>(), .can_confirm = false};
  return {entry->route, entry->confirmation, steady_now() >= outage_until_};
}

void RouteTable::confirm(davit::Context& ctx, const davit::Key& sandbox, Instant since, Urgency urgency) {
  {
    const std::scoped_lock lock(mutex_);
    Entry* const entry = entries_.find(tag_of(sandbox));
    if (entry == nullptr || (entry->confirmation && entry->confirmation->sent >= since)) return;
    entry->wanted_since = std::max(entry->wanted_since, since);
  }
  ctx.enqueue(controller_, sandbox, {}, static_cast<std::int32_t>(urgency));
}

bool RouteTable::has_sandboxes(const davit::Context& ctx, std::string_view ns) const {
  try {
    return !ctx.list(sandboxes_, ns).empty();
  } catch (const davit::Error& error) {
    // The code is `Invalid` if the host no longer watches the namespace.
    return error.code() != davit::Code::Invalid;
  }
}

RouteTable::Entry* RouteTable::current_entry(const davit::Context& ctx, const davit::Key& sandbox,
                                             std::string_view tag) {
  const auto objects = read_caches(ctx, sandboxes_, pods_, sandbox);
  if (!objects) return nullptr;
  Entry* entry = entries_.find(tag);
  if (entry == nullptr) {
    if (objects->empty() && ++uncached_entries_ > max_uncached_entries) return nullptr;
    entry = &entries_[tag];
  }
  if (entry->route && std::ranges::equal(entry->versions, *objects, {}, {}, &Object::resource_version))
    return entry;

  auto route = std::make_shared<const Route>(route_of_cached(*objects));
  if (entry->route && !is_same_destination(*entry->route, *route)) entry->confirmation.reset();
  entry->route = std::move(route);
  entry->versions.clear();
  for (const Object& object : *objects) entry->versions.emplace_back(object.resource_version());
  entry->cached_pods.clear();
  for (const Object& pod : *objects | std::views::drop(1)) entry->cached_pods.emplace_back(pod.name());
  return entry;
}

davit::Result RouteTable::reconcile(davit::Context& ctx, const davit::Key& sandbox) {
  Entry before;
  {
    const std::scoped_lock lock(mutex_);
    const Entry* const entry = current_entry(ctx, sandbox, tag_of(sandbox));
    if (entry == nullptr) return davit::done();
    // A caller that enqueued the key during the previous confirmation was released by it.
    const bool is_satisfied = entry->confirmation && entry->confirmation->sent >= entry->wanted_since;
    if (is_satisfied && steady_now() >= outage_until_) return davit::done();
    before = *entry;
  }

  davit::Result result = davit::done();
  const Instant sent = steady_now();
  try {
    store(ctx, sandbox, before, fetch_route(ctx, sandbox, before.cached_pods), sent);
  } catch (const davit::Error& error) {
    if (error.code() == davit::Code::Cancelled) throw;
    if (is_outage(error)) {
      result = note_outage(ctx, sandbox, error.what());
    } else {
      note_refusal(sandbox, sent);
      result = davit::failed_terminally(error.what());
    }
  }
  listener_.release(ctx, sandbox);
  return result;
}

void RouteTable::store(const davit::Context& ctx, const davit::Key& sandbox, const Entry& before, Route live,
                       Instant sent) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(outage_until_, {}) > sent) ctx.info("the API server confirms addresses again");
  Entry* const entry = current_entry(ctx, sandbox, tag_of(sandbox));
  if (entry == nullptr) return;
  if (entry->versions == before.versions) {
    entry->route = std::make_shared<const Route>(std::move(live));
  } else if (!is_same_destination(*entry->route, live)) {
    // The caches changed during the requests, so nothing shows which route is newer. The released requests
    // ask for another confirmation.
    entry->confirmation.reset();
    return;
  }
  entry->confirmation = {sent, steady_now()};
}

// The route stays as it is, because the requests that are open still count as activity.
void RouteTable::note_refusal(const davit::Key& sandbox, Instant sent) {
  const std::scoped_lock lock(mutex_);
  outage_until_ = {};
  if (Entry* const entry = entries_.find(tag_of(sandbox)))
    entry->confirmation = {.sent = sent, .received = steady_now(), .was_refused = true};
}

davit::Result RouteTable::note_outage(const davit::Context& ctx, const davit::Key& sandbox,
                                      std::string_view cause) {
  const std::scoped_lock lock(mutex_);
  const Instant now = steady_now();
  if (std::exchange(outage_until_, now + outage_memory) <= now) {
    ctx.warning("the API server is unreachable, so cached addresses are used without confirmation",
                {{"error", cause}});
    probe_ = sandbox;
  }
  return sandbox == probe_ ? davit::requeue_after(probe_interval) : davit::done();
}

void RouteTable::evict() {
  const std::scoped_lock lock(mutex_);
  entries_.age();
  uncached_entries_ = 0;
}

}  // namespace sandbox::router
