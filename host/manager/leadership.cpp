#include "manager/leadership.hpp"

#include "api/identity.hpp"
#include "manager/signals.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>

#include <prometheus/gauge.h>

#include <utility>

namespace davit::manager {

Leadership::Leadership(const config::Config& config, std::string ns, api::Client& client,
                       telemetry::Metrics& metrics)
    : config_(config), ns_(std::move(ns)), client_(client), metrics_(metrics) {}

void Leadership::read_before_start(const os::CancelScope& scope) {
  prepared_ = make_elector();
  prepared_->read_before_start(scope);
}

void Leadership::set_plugins(const std::set<std::string>& plugins, const os::CancelScope& scope) {
  const auto current = elector();
  if (!current) {
    if (!plugins.empty()) compete(plugins);
    return;
  }
  if (!plugins.empty()) return announcer_->set_plugins(plugins);
  current->release(scope);
  exposed_ = {};
  const std::scoped_lock lock(mutex_);
  announcer_ = nullptr;
  elector_ = nullptr;
}

std::shared_ptr<leaderelection::LeaderElector> Leadership::make_elector() const {
  const config::Config::LeaderElection& timing = config_.leader_election;
  // When leadership is lost, another replica may start reconciling at any moment, so there is no time for a
  // graceful shutdown.
  return std::make_shared<leaderelection::LeaderElector>(
      client_,
      leaderelection::LeaderElector::Options{ns_, config_.name, api::new_process_identity(),
                                             timing.lease_duration, timing.renew_deadline,
                                             timing.retry_period, config_.cluster.owned_by_roles},
      [](std::string_view why) { exit_at_once(concat("lost leadership: ", why)); });
}

void Leadership::compete(const std::set<std::string>& plugins) {
  const auto made = prepared_ ? std::exchange(prepared_, nullptr) : make_elector();
  auto& leading = prometheus::BuildGauge()
                      .Name("leader_election_master_status")
                      .Help("Whether this replica holds the Lease.")
                      .Register(series_)
                      .Add({{"name", config_.name}});
  exposed_ = metrics_.expose(series_, [made, &leading] { leading.Set(made->leading() ? 1 : 0); });
  const auto announcer =
      std::make_shared<leaderelection::PluginAnnouncer>(client_, made, config_.release, plugins);
  made->start();
  const std::scoped_lock lock(mutex_);
  elector_ = made;
  announcer_ = announcer;
  began_.notify_all();
}

std::shared_ptr<leaderelection::LeaderElector> Leadership::elector() const {
  const std::scoped_lock lock(mutex_);
  return elector_;
}

std::optional<os::Instant> Leadership::wait_until_leading(const std::string& plugin,
                                                          const os::CancelScope& scope) {
  if (!config_.leader_election.enabled) return os::Instant::min();
  std::unique_lock lock(mutex_);
  if (!scope.wait(began_, lock, [this] { return announcer_ != nullptr; })) return std::nullopt;
  const auto current = announcer_;
  lock.unlock();
  return current->wait_until_exclusive(plugin, scope);
}

std::optional<bridge::Blocker> Leadership::blocker_of(const std::string& plugin) const {
  using Reason = bridge::Blocker::Reason;
  const std::scoped_lock lock(mutex_);
  const auto obstacle = announcer_ ? announcer_->obstacle_to(plugin) : std::nullopt;
  if (!obstacle) return std::nullopt;
  if (obstacle->sibling.empty()) return bridge::Blocker{Reason::Lease, "a list of the other hosts' Leases"};
  return bridge::Blocker{Reason::Lease,
                         concat("the host ", obstacle->sibling, " to stop reconciling the plugin")};
}

void Leadership::check_still_leader() const {
  if (const auto current = elector()) current->check_still_leader();
}

std::string_view Leadership::state() const {
  const auto current = elector();
  if (!current) return config_.leader_election.enabled ? "not needed" : "off";
  return current->leading() ? "leader" : "standby";
}

std::string Leadership::leader() const {
  const auto current = elector();
  return current ? current->observation().holder : "";
}

}  // namespace davit::manager
