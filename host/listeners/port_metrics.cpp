#include "listeners/port_metrics.hpp"

#include <davit/text.hpp>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>

namespace davit::listeners {

os::Cleanup expose_metrics(Port& port, const std::string& listener, telemetry::Metrics& metrics) {
  const auto registry = std::make_shared<prometheus::Registry>();
  const auto family = [&](auto builder, const std::string& name, const std::string& help) -> auto& {
    return builder.Name(name).Help(help).Labels({{"listener", listener}}).Register(*registry);
  };
  auto& requests = family(prometheus::BuildCounter(), "davit_listener_requests_total",
                          "Requests to a plugin's listener that have ended, by the class of their status.");
  auto& dropped = family(prometheus::BuildCounter(), "davit_listener_dropped_connections_total",
                         "Connections that were closed or refused because there were too many.")
                      .Add({});
  auto& connections =
      family(prometheus::BuildGauge(), "davit_listener_connections", "Open connections of clients.").Add({});
  auto& held =
      family(prometheus::BuildGauge(), "davit_listener_held_requests", "Requests that are held.").Add({});

  return metrics.expose(*registry, [&, registry] {
    const PortStatistics now = port.statistics();
    for (std::size_t digit = 0; digit < now.requests.size(); ++digit) {
      telemetry::raise_to(requests.Add({{"code", digit == 0 ? "none" : concat(digit, "xx")}}),
                          static_cast<double>(now.requests.at(digit)));
    }
    telemetry::raise_to(dropped, static_cast<double>(now.dropped_connections));
    connections.Set(static_cast<double>(now.connections));
    held.Set(static_cast<double>(now.held));
  });
}

}  // namespace davit::listeners
