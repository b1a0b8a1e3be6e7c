#pragma once

#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline constexpr std::string_view state_directory = "/var/lib/gardener-node-agent";
inline constexpr std::string_view absent = "(absent)";
inline constexpr std::string_view config_toml = "/etc/containerd/config.toml";

/// The config.toml of Debian 12's package.
inline constexpr std::string_view debian_config_toml = R"(version = 2

[plugins]
  [plugins."io.containerd.grpc.v1.cri"]
    [plugins."io.containerd.grpc.v1.cri".cni]
      bin_dir = "/usr/lib/cni"
      conf_dir = "/etc/cni/net.d"
  [plugins."io.containerd.internal.v1.opt"]
    path = "/var/lib/containerd/opt"
)";

/// The unit file of a service that keeps running. It ends in its [Install] section.
inline constexpr std::string_view sleeper =
    "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n";

/// A real systemd with its own root file system. See scripts/private-systemd.
class Machine {
 public:
  Machine();
  ~Machine();

  /// Returns the path at which the test can reach the machine's root directory.
  [[nodiscard]] std::string root() const { return concat("/proc/", pid_, "/root"); }
  /// Returns a command prefix that runs a program in the machine's PID and user namespaces, with the test's
  /// own file system.
  [[nodiscard]] std::vector<std::string> entrance() const;

  /// Runs a shell script on the machine, and returns its trimmed output. Throws if the script fails.
  std::string sh(const std::string& script, const std::vector<std::string>& arguments = {}) const;
  void write(std::string_view path, std::string_view text) const;
  /// Returns the file's content, or `absent` if it does not exist.
  [[nodiscard]] std::string read(std::string_view path) const;
  /// Returns the file's mode in octal, such as "644".
  [[nodiscard]] std::string mode(std::string_view path) const;
  /// Lists the path, inode and ctime of everything in /etc and /var, so that any write changes the result.
  [[nodiscard]] std::string listing() const;

  [[nodiscard]] bool has_program(const std::string& name) const;
  /// Returns whether the machine has users besides root, which it has only if the test runs as root.
  [[nodiscard]] bool has_other_users() const;

  /// Writes a unit file to /usr/lib, as a distribution would.
  void add_vendor_unit(std::string_view name, std::string_view content) const;
  /// Installs and starts a unit like the one that `service` returns, in /usr/lib as a distribution would.
  void add_vendor_service(const std::string& name) const;
  /// Installs a fake containerd.service with `add_vendor_service`, and an empty config.toml of version 2.
  void add_containerd() const;
  /// Starts the real containerd with this config.toml. Its log is /run/containerd.out.
  void add_real_containerd(std::string_view config) const;
  /// Starts dbus-daemon on /run/dbus/system_bus_socket.
  void add_system_bus() const;
  [[nodiscard]] std::string property(const std::string& unit, const std::string& name) const;
  /// Returns whether the unit is enabled and whether it is active, as in "enabled active".
  [[nodiscard]] std::string status(const std::string& unit) const;
  /// Returns the line that the `service` called `name` logged at each of its starts.
  [[nodiscard]] std::vector<std::string> starts(std::string_view name) const;

 private:
  Process script_;
  std::string pid_;
};

// These functions build entries of an OperatingSystemConfig. `more` is YAML that is merged into the entry.

Json file(std::string_view path, std::string_view data, std::string_view more = "{}");
/// Returns the unit NAME.service. At each start it logs $TONE and the content of /etc/NAME, before its job
/// finishes.
Json service(std::string_view name, std::string_view more = "{}");
Json unit_file(std::string_view name, std::string_view content);
/// Returns a unit that has only the drop-in of `tone_drop_in`.
Json with_tone(std::string_view name, std::string_view value);
/// Returns the unit NAME.service, whose start job fails.
Json failing_service(std::string_view name);
/// Returns YAML for `more` that adds a drop-in, which sets the environment variable TONE to `value`.
std::string tone_drop_in(std::string_view value);
/// Returns a criConfig, with `more` merged into its containerd block.
Json containerd(std::string_view more = "{}");

struct Osc {
  Json::Array files;
  Json::Array units;
  Json cri;
  Json status;

  [[nodiscard]] Json document() const;
};

/// Gives each test its own machine, Node and Secret, and a davit host that runs the plugin on them.
class NodeAgent : public testing::Test {
 protected:
  NodeAgent();

  /// Starts the host with umask 077. `settings` is merged into the plugin's config.
  void start(std::string_view settings = "{}", const std::vector<std::string>& variables = {});
  void add_node(const std::string& node_name);
  void add_secret(const std::string& secret_name, std::string_view key, std::string_view value);

  /// Writes the config to the Secret with a new checksum annotation, and returns that checksum.
  std::string submit(const Osc& osc) { return submit_text(osc.document().dump()); }
  std::string submit_text(std::string_view text);
  /// Starts the host if necessary, submits the config, and waits until the Node has its checksum.
  void apply(const Osc& osc);
  void await(const std::string& checksum);
  /// Submits the config, and waits until the host logs a failed reconcile that matches the regular expression
  /// `cause`.
  void submit_failing(const Osc& osc, const std::string& cause);

  [[nodiscard]] std::string node_path() const { return "/api/v1/nodes/" + name; }
  [[nodiscard]] std::string secret_path() const { return "/api/v1/namespaces/kube-system/secrets/" + name; }
  /// Returns the checksum annotation of the Node.
  std::string applied();
  /// Returns the Node's Events with that reason as "TYPE MESSAGE". Each is repeated as often as its `count`
  /// says.
  std::vector<std::string> events(std::string_view reason);
  void await_event(std::string_view reason, const std::string& part);
  [[nodiscard]] double syncs() const;
  /// Waits until `count` more syncs have begun and ended. A sync that is already running does not count.
  void await_syncs(int count) const;
  /// Returns how many runs one controller has finished, such as "nodeagent" or "nodeagent-units".
  [[nodiscard]] double runs_of(const std::string& controller) const;
  /// Waits until the controller has finished `count` more runs.
  void await_runs(const std::string& controller, int count) const;
  void await_first_run(const std::string& controller) const;

  ControlPlane& cluster = ControlPlane::shared();
  /// The name of the Secret and of the Node, which is also the host name.
  const std::string name;
  Machine machine;
  std::optional<Host> host;

 private:
  int submissions_ = 0;
};

}  // namespace davit::test
