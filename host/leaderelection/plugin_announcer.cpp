#include "leaderelection/plugin_announcer.hpp"

#include "api/identity.hpp"
#include "cache/list.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::leaderelection {
namespace {

// The annotation's value is "RELEASE HOLDER PLUGIN,PLUGIN". It names the holder because release 1.0 leaves
// the annotation in place when it acquires the Lease.
constexpr std::string_view announcement_annotation = "davit/reconciles";

struct Announcement {
  std::string release;
  std::optional<PluginAnnouncer::Plugins> plugins;
};

Announcement announcement_on(const Json& lease) {
  const auto parts = split(annotation(lease, announcement_annotation), ' ');
  if (parts.size() < 2) return {std::string(name_of(lease))};
  Announcement found{std::string(parts[0])};
  if (lease["spec"]["holderIdentity"] != parts[1]) return found;
  const auto names = split(parts.size() > 2 ? parts[2] : "", ',');
  found.plugins.emplace(names.begin(), names.end());
  return found;
}

}  // namespace

PluginAnnouncer::PluginAnnouncer(api::Client& client, std::shared_ptr<LeaderElector> elector,
                                 std::string release, Plugins plugins)
    : client_(client),
      elector_(std::move(elector)),
      release_(std::move(release)),
      wanted_(std::move(plugins)) {
  announce(wanted_);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(os::CancelScope(stop)); });
}

void PluginAnnouncer::set_plugins(Plugins plugins) {
  const std::scoped_lock lock(mutex_);
  wanted_ = std::move(plugins);
  const auto is_unwanted = [this](const auto& entry) { return !wanted_.contains(entry.first); };
  std::erase_if(exclusive_, is_unwanted);
  std::erase_if(obstacles_, is_unwanted);
  changed_.notify_all();
}

std::optional<os::Instant> PluginAnnouncer::wait_until_exclusive(const std::string& plugin,
                                                                 const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  if (!scope.wait(changed_, lock, [&] { return exclusive_.contains(plugin); })) return std::nullopt;
  return std::max(exclusive_.at(plugin), elector_->vacant_since());
}

std::optional<PluginAnnouncer::Obstacle> PluginAnnouncer::obstacle_to(const std::string& plugin) {
  const std::scoped_lock lock(mutex_);
  const auto found = obstacles_.find(plugin);
  return found == obstacles_.end() ? std::nullopt : std::optional(found->second);
}

void PluginAnnouncer::run(const os::CancelScope& scope) {
  os::name_thread("announcer");
  std::unique_lock lock(mutex_);
  const auto unobstructed = [this] {
    Plugins plugins = wanted_;
    for (const auto& [plugin, obstacle] : obstacles_) plugins.erase(plugin);
    return plugins;
  };
  while (!scope.ended()) {
    const Plugins announced = unobstructed();
    const bool any_waits = exclusive_.size() < wanted_.size();
    lock.unlock();
    announce(announced);
    if (!elector_->wait_until_annotated(scope)) return;
    const bool has_listed = any_waits && observe_siblings(scope);
    lock.lock();
    if (any_waits) decide(announced, has_listed);

    const os::CancelScope pause =
        obstacles_.empty() ? scope : scope.within(os::jittered(elector_->options().retry_period, 1.2));
    pause.wait(changed_, lock,
               [&] { return unobstructed() != announced || exclusive_.size() < announced.size(); });
  }
}

// Decides about each plugin that waits. `announced` was on the Lease before the siblings were observed. The
// caller must hold `mutex_`.
void PluginAnnouncer::decide(const Plugins& announced, bool has_listed) {
  for (const std::string& plugin : wanted_) {
    if (exclusive_.contains(plugin)) continue;
    if (const auto obstacle = has_listed ? sibling_announcing(plugin) : Obstacle()) {
      if (obstacles_.insert_or_assign(plugin, *obstacle).second && has_listed)
        log::info("another host still reconciles a plugin",
                  {{"plugin", plugin}, {"host", obstacle->sibling}});
      continue;
    }
    obstacles_.erase(plugin);
    // A sibling may have stopped the plugin only just now, and then the caches may lack its last writes.
    if (announced.contains(plugin))
      exclusive_.emplace(plugin, siblings_.empty() ? os::Instant::min() : os::Clock::now());
  }
  changed_.notify_all();
}

void PluginAnnouncer::announce(const Plugins& plugins) {
  elector_->set_annotation(std::string(announcement_annotation),
                           concat(release_, " ", elector_->options().identity, " ", join(plugins, ",")));
}

// Returns false if the Leases cannot be listed. A sibling whose Lease has been deleted counts until it would
// have expired.
bool PluginAnnouncer::observe_siblings(const os::CancelScope& scope) {
  const LeaderElector::Options& own = elector_->options();
  const cache::WatchSpec of_all_hosts{.api_version = lease_resource().api_version(),
                                      .kind = lease_resource().kind,
                                      .ns = own.ns,
                                      .labels = api::host_labels(own.name).members().front().key};
  try {
    const auto listed =
        cache::list_all(client_, lease_resource(), of_all_hosts, scope.within(own.renew_deadline));
    for (const json::ObjectPtr& object : listed.objects) {
      const Json lease = Json::parse(object->text());
      Announcement found = announcement_on(lease);
      if (found.release != release_ || object->name() == own.name) continue;
      Sibling& sibling = siblings_[std::string(object->name())];
      sibling.lease.observe(lease);
      sibling.plugins = std::move(found.plugins);
    }
    return true;
  } catch (const Error& error) {
    // The roles of release 1.0 do not allow the list, and a host with those has no siblings.
    if (error.http_code() == 403 && release_ == own.name && siblings_.empty()) return true;
    if (!scope.ended() && std::exchange(last_error_, error.what()) != error.what())
      log::warning("cannot list the leases of the other hosts; still trying", {{"error", error.what()}});
    return false;
  }
}

std::optional<PluginAnnouncer::Obstacle> PluginAnnouncer::sibling_announcing(
    const std::string& plugin) const {
  for (const auto& [name, sibling] : siblings_) {
    if (sibling.lease.is_held() && (!sibling.plugins || sibling.plugins->contains(plugin)))
      return Obstacle{name};
  }
  return std::nullopt;
}

}  // namespace davit::leaderelection
