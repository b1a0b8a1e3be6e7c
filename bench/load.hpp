// Measures a controller from outside, on a real API server with simulated Pod readiness.
#pragma once

#include "api/discovery.hpp"
#include "cache/informer_factory.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"
#include "support/admin_client.hpp"

#include <davit/testing/control_plane.hpp>
#include <davit/testing/process.hpp>

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace davit::test {

/// Figures by name.
using Figures = std::map<std::string, double>;

double seconds_since(os::Instant start);
/// Returns the value below which that share of the values lies.
double quantile(std::vector<double> values, double share = 0.5);

/// Returns the time for which the machine's cores have been idle, averaged over them.
double idle_seconds();
/// Returns the CPU time that a process has used.
double cpu_seconds(const Process& process);
/// Returns a field of /proc/PID/status, such as "VmHWM".
double mebibytes(pid_t pid, std::string_view field);
inline double mebibytes(const Process& process, std::string_view field) {
  return mebibytes(process.pid(), field);
}
/// Waits until the process has used less than 1% of a core for a second.
void settle(const Process& process);

/// Pins the calling thread to one core until the result is destroyed. The threads and processes that it
/// starts meanwhile stay on that core.
os::Cleanup pin_to_core(std::size_t core);

/// Returns the spec of a Pod with one ordinary container.
Json pod_spec();

/// Creates objects of one kind in the namespace "default", and records when each becomes ready.
class Workload {
 public:
  struct Kind {
    std::string api_version;
    std::string name;
    std::string plural;
    std::function<Json(const std::string& name)> spec;
    std::function<bool(const Json& object)> is_ready;
  };

  /// With `runs_pods`, the workload also simulates the kubelet, and reports each Pod ready as soon as it
  /// appears.
  Workload(ControlPlane& cluster, Kind kind, bool runs_pods = true);

  /// Creates `count` objects from several clients, and returns once all are ready. With `one_by_one`, each
  /// client waits for an object before it creates the next, and the result has the seconds that each took.
  std::vector<double> make(const std::string& prefix, std::size_t count, std::size_t clients,
                           bool one_by_one);

 private:
  void create(const std::string& name);
  void await(const std::string& name);
  void run_pod(const cache::Change& change);

  ControlPlane& cluster_;
  const Kind kind_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<std::string, std::less<>> ready_;

  api::Client client_ = admin_client(cluster_);
  api::Discovery discovery_{client_};
  cache::InformerFactory caches_{client_, discovery_};
  os::ThreadPool kubelet_{"kubelet", {.threads = 4, .idle_lifetime = std::chrono::minutes(1)}};
  std::shared_ptr<cache::Informer> pods_;
  std::shared_ptr<cache::Informer> objects_;
  std::vector<os::Cleanup> subscriptions_;
};

}  // namespace davit::test
