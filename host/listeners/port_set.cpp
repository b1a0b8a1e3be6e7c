#include "listeners/port_set.hpp"

#include "listeners/port_metrics.hpp"
#include "telemetry/log.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::listeners {

void PortSet::Entry::retire() {
  if (closes_at) return;
  closes_at = os::Clock::now() + std::chrono::seconds(10);
  metrics = nullptr;
  port->stop_accepting();
}

std::shared_ptr<Port> PortSet::open(const std::string& name, const config::Listen& address) {
  Entry* chosen = nullptr;
  for (Entry& entry : entries_) {
    if (entry.closes_at || !entry.is_unused()) continue;
    // Any number of listeners can ask for a free port, so those are told apart by their names.
    const bool has_same_port =
        entry.address.port == address.port && (address.port != 0 || entry.name == name);
    if (has_same_port && entry.address.host == address.host) {
      chosen = &entry;
    } else if (has_same_port) {
      entry.retire();
    }
  }
  if (!chosen) {
    chosen = &entries_.emplace_back(Entry{.address = address, .port = std::make_shared<Port>(name, address)});
    log::info("listening", {{"listener", name}, {"port", concat(chosen->port->number())}});
  }
  // A port that had this name stays open in case the reload is rolled back, but two cannot have the same
  // series.
  for (Entry& entry : entries_) {
    if (entry.name == name && &entry != chosen) entry.metrics = nullptr;
  }
  if (std::exchange(chosen->name, name) != name || !chosen->metrics)
    chosen->metrics = std::make_unique<os::Cleanup>(expose_metrics(*chosen->port, name, metrics_));
  return chosen->port;
}

void PortSet::supervise() {
  for (Entry& entry : entries_) entry.is_unused() ? entry.retire() : entry.port->refresh_certificate();
  entries_.remove_if([](const Entry& entry) {
    return entry.closes_at && (os::Clock::now() >= *entry.closes_at || !entry.port->is_busy());
  });
}

void PortSet::drain(os::Duration delay, const os::CancelScope& scope) {
  if (entries_.empty()) return;
  for (const Entry& entry : entries_) entry.port->stop_keeping_alive();
  scope.sleep(delay);
  for (const Entry& entry : entries_) entry.port->stop_accepting();
  const auto is_busy = [](const Entry& entry) { return entry.port->is_busy(); };
  while (std::ranges::any_of(entries_, is_busy) && scope.sleep(std::chrono::milliseconds(20))) continue;
}

}  // namespace davit::listeners
