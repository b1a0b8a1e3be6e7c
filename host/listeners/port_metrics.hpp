#pragma once

#include "listeners/port.hpp"
#include "telemetry/metrics.hpp"

namespace davit::listeners {

/// Adds the statistics of a port to /metrics, until the result is destroyed. The port must outlive that.
os::Cleanup expose_metrics(Port& port, const std::string& listener, telemetry::Metrics& metrics);

}  // namespace davit::listeners
