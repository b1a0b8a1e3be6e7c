// The measurements of admission requests, for a 5 KB Pod that gets a sidecar template, over keep-alive TLS on
// loopback. Each function starts the host, and stops it before it returns.
#pragma once

#include "stage.hpp"

#include <chrono>

namespace davit::test {

/// Sends requests from eight connections to a host that has one core. Returns "reviews a second" and
/// "cpu us each".
Figures measure_review_rate(Stage& stage, const Build& build, std::chrono::seconds duration);

/// Sends 1,000 requests a second, first while the host lists 10,000 Pods and then with no list, and does both
/// `rounds` times. Returns "p50 ms", "p99 ms", "listing p50 ms" and "listing p99 ms".
Figures measure_review_latency(Stage& stage, const Build& build, int rounds);

}  // namespace davit::test
