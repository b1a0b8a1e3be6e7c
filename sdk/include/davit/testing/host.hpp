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
  /// Laid over `{version: 1, name: NAMESPACE}`. `admin.listen` is always a free loopback port, as by default
  /// is that for webhooks. A plugin is looked for beside the test program too.
  Json config = Json::object();
  /// The namespace of its ServiceAccount and Lease. Empty: a fresh one. Replicas share it.
  std::string ns;
  /// A merge patch for the kubeconfig's cluster, such as another `server`.
  Json cluster = Json::object();
  std::map<std::string, std::string> environment;
  /// A command, such as nsenter, that runs davit as its one child and exits as that does.
  std::vector<std::string> wrapper;
  /// Whether the host's log is printed when a test fails.
  bool shows_log = true;
};

struct Page {
  int status = 0;  ///< 0 if nothing answered.
  std::string body;
};

/// The real `davit run`, as a ServiceAccount with no rights but those that `davit manifests` prints.
/// If the test has failed by the time it is destroyed, it shows its log.
class Host {
 public:
  /// Starts it, and waits until /healthz answers.
  Host(ControlPlane& cluster, const HostOptions& options);
  ~Host();

  /// Sends a signal and returns the exit status, or nothing if it does not exit.
  std::optional<int> stop(int signal = SIGTERM);
  /// Starts it again, after killing it if it still runs.
  void start();

  [[nodiscard]] const Process& process() const { return *process_; }
  /// That of davit itself, and not of a wrapper. 0 if it has ended under one.
  [[nodiscard]] pid_t pid() const;
  /// What it has logged since it last started.
  [[nodiscard]] std::string log() const { return process_->err(); }

  /// A GET from the admin port, such as "/readyz?verbose".
  [[nodiscard]] Page fetch(std::string_view target) const;
  /// The sum of a metric's series that have these labels, or nothing if there is none.
  [[nodiscard]] std::optional<double> metric(std::string_view name,
                                             const std::map<std::string, std::string>& labels = {}) const;

  /// Its requests so far, with those of earlier runs and of its replicas.
  [[nodiscard]] std::vector<Audited> requests() const { return cluster_.requests_of(user()); }
  /// How many of those were writes to a resource such as "pods" or "pods/status", refused ones included.
  [[nodiscard]] std::ptrdiff_t writes_to(std::string_view resource) const;

  [[nodiscard]] const std::string& ns() const { return ns_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// "system:serviceaccount:NAMESPACE:NAME".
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

/// The `admission` settings of a host that the API server reaches on that loopback port.
Json admission_on(std::uint16_t port);

/// A loopback port that is free now, and that the kernel will not give to an outgoing connection.
std::uint16_t free_port();

}  // namespace davit::test
