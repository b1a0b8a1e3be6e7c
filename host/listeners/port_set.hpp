#pragma once

#include "listeners/port.hpp"

#include <list>
#include <memory>
#include <optional>
#include <string>

namespace davit::telemetry {
class Metrics;
}

namespace davit::listeners {

/// The ports of all plugins. A port belongs to the host and not to a plugin's instance, so that it outlives a
/// reload. Only the manager's thread uses this class.
class PortSet {
 public:
  explicit PortSet(telemetry::Metrics& metrics) : metrics_(metrics) {}

  /// Returns the port for that address, and opens it unless an earlier instance has left it open. It stays
  /// open for at least as long as the pointer is held. Throws `Error` if it cannot listen.
  std::shared_ptr<Port> open(const std::string& name, const config::Listen& address);

  /// Call this about once a second, and never in the middle of a reload. It follows renewed certificates, and
  /// closes the ports that nobody holds, after their requests have had some time to end.
  void supervise();

  /// Makes clients move to other replicas. Once `delay` has passed, it stops accepting connections, and waits
  /// for the open requests until the scope ends. It does not wait for upgraded connections.
  void drain(os::Duration delay, const os::CancelScope& scope);

 private:
  struct Entry {
    [[nodiscard]] bool is_unused() const noexcept { return port.use_count() == 1; }
    /// Stops accepting connections, unless that has been done.
    void retire();

    std::string name;
    config::Listen address;
    std::shared_ptr<Port> port;
    std::unique_ptr<os::Cleanup> metrics;
    /// This is set once the port has stopped accepting connections.
    std::optional<os::Instant> closes_at;
  };

  telemetry::Metrics& metrics_;
  std::list<Entry> entries_;
};

}  // namespace davit::listeners
