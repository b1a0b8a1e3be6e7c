#pragma once

#include <davit/json.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

/// Runs davit with these arguments until it exits.
Finished run_davit(std::vector<std::string> arguments);

struct HostOptions {
  /// This is merged over `{version: 1, name: NAMESPACE}`. `admin.listen` is always a free loopback port, and
  /// by default so is `admission.listen`. Plugins are also looked for beside the test program.
  Json config = Json::object();
  /// The namespace of the host's ServiceAccount and Lease, which replicas must share. If it is empty, a new
  /// one is created.
  std::string ns;
  /// A merge patch for the kubeconfig's cluster, such as another `server`.
  Json cluster = Json::object();
  std::map<std::string, std::string> environment;
  /// A command, such as nsenter, that runs davit as its only child and exits with the same status.
  std::vector<std::string> wrapper;
  /// Whether the host's log is printed when a test fails.
  bool shows_log = true;
};

struct Page {
  int status = 0;  ///< The status is 0 if there was no response.
  std::string body;
};

/// Runs the real `davit run`, as a ServiceAccount that has only the RBAC permissions that `davit manifests`
/// prints. If the test has failed by the time this is destroyed, it prints the host's log.
class Host {
 public:
  /// Starts the host, and waits until /healthz responds.
  Host(ControlPlane& cluster, const HostOptions& options);
  ~Host();

  /// Sends a signal and returns the exit status, or nothing if the host does not exit.
  std::optional<int> stop(int signal = SIGTERM);
  /// Starts the host again, and first kills it if it still runs.
  void start();

  [[nodiscard]] const Process& process() const { return *process_; }
  /// Returns the process ID of davit itself, and not of its wrapper. With a wrapper, it is 0 once davit has
  /// exited.
  [[nodiscard]] pid_t pid() const;
  /// Returns what the host has logged since it last started.
  [[nodiscard]] std::string log() const { return process_->err(); }

  /// GETs a path from the admin port, such as "/readyz?verbose".
  [[nodiscard]] Page fetch(std::string_view target) const;
  /// Returns the sum of a metric's series that have these labels, or nothing if there is no such series.
  [[nodiscard]] std::optional<double> metric(std::string_view name,
                                             const std::map<std::string, std::string>& labels = {}) const;

  /// Returns the host's requests so far, including those of earlier runs and of its replicas.
  [[nodiscard]] std::vector<Audited> requests() const { return cluster_.requests_of(user()); }
  /// Returns how many of `requests()` were writes to a resource such as "pods" or "pods/status", including
  /// failed ones.
  [[nodiscard]] std::ptrdiff_t writes_to(std::string_view resource) const;

  [[nodiscard]] const std::string& ns() const { return ns_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns "system:serviceaccount:NAMESPACE:NAME".
  [[nodiscard]] std::string user() const;
  [[nodiscard]] std::string config_file() const { return folder_.path("config.yaml"); }
  [[nodiscard]] std::uint16_t admin_port() const { return admin_port_; }

 private:
  void grant_rights();

  ControlPlane& cluster_;
  Scratch folder_;
  std::string ns_;
  std::string name_;
  std::uint16_t admin_port_;
  Command command_;
  bool wrapped_;
  bool shows_log_;
  std::optional<Process> process_;
  std::string earlier_logs_;
};

/// Returns the `admission` settings of a host that the API server reaches on that loopback port.
Json admission_on(std::uint16_t port);

/// Returns a loopback port that is free now, and that the kernel will not give to an outgoing connection.
std::uint16_t free_port();

}  // namespace davit::test
