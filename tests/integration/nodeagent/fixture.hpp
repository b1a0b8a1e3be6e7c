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

/// A real systemd on a root of its own: see scripts/private-systemd.
class Machine {
 public:
  Machine();
  ~Machine();

  /// Its root as the test sees it.
  [[nodiscard]] std::string root() const { return concat("/proc/", pid_, "/root"); }
  /// What to put before a command for it to run among the machine's processes, with the test's files.
  [[nodiscard]] std::vector<std::string> entrance() const;

  /// Runs a shell script there, and returns its output without white space at the ends. Throws if it fails.
  std::string sh(const std::string& script, const std::vector<std::string>& arguments = {}) const;
  void write(std::string_view path, std::string_view text) const;
  /// Its bytes, or `absent`.
  [[nodiscard]] std::string read(std::string_view path) const;
  /// Such as "644".
  [[nodiscard]] std::string mode(std::string_view path) const;
  /// Every file's path, inode and time of change, so that any write shows.
  [[nodiscard]] std::string listing() const;

  /// Installs and starts a unit like `service`'s, as a distribution would.
  void add_vendor_service(const std::string& name) const;
  /// Installs a fake containerd.service with `add_vendor_service`, and an empty config.toml of version 2.
  void add_containerd() const;
  [[nodiscard]] std::string property(const std::string& unit, const std::string& name) const;
  /// Such as "enabled active".
  [[nodiscard]] std::string status(const std::string& unit) const;
  /// What the `service` of that name logged each time it started.
  [[nodiscard]] std::vector<std::string> starts(std::string_view name) const;

 private:
  Process script_;
  std::string pid_;
};

// Entries of an OperatingSystemConfig. `more` is YAML to merge into them.

Json file(std::string_view path, std::string_view data, std::string_view more = "{}");
/// NAME.service, which each time it starts logs $TONE and the content of /etc/NAME, before its job is done.
Json service(std::string_view name, std::string_view more = "{}");
/// NAME.service, whose job fails.
Json failing_service(std::string_view name);
/// The `more` for a drop-in that sets TONE.
std::string tone_drop_in(std::string_view value);
/// A criConfig, with `more` merged into its containerd block.
Json containerd(std::string_view more = "{}");

struct Osc {
  Json::Array files;
  Json::Array units;
  Json cri;
  Json status;

  [[nodiscard]] Json document() const;
};

/// A machine, a Node and a Secret that no other test has, and the host that connects them.
class NodeAgent : public testing::Test {
 protected:
  NodeAgent();

  /// Starts the host, with umask 077 and with `settings` merged into the plugin's.
  void start(std::string_view settings = "{}", const std::vector<std::string>& variables = {});
  void add_node(const std::string& node_name);
  void add_secret(const std::string& secret_name, std::string_view key, std::string_view value);

  /// Puts it in the Secret, and returns the checksum that it gave it, which is a new one each time.
  std::string submit(const Osc& osc) { return submit_text(osc.document().dump()); }
  std::string submit_text(std::string_view text);
  /// Starts the host if need be, submits, and waits until the Node says that it is applied.
  void apply(const Osc& osc);
  void await(const std::string& checksum);
  /// Submits, and waits until the host logs an error that has `cause`.
  void submit_failing(const Osc& osc, const std::string& cause);

  [[nodiscard]] std::string node_path() const { return "/api/v1/nodes/" + name; }
  [[nodiscard]] std::string secret_path() const { return "/api/v1/namespaces/kube-system/secrets/" + name; }
  /// The checksum on the Node.
  std::string applied();
  /// The Node's events with that reason, as "TYPE MESSAGE", once for each time that they happened.
  std::vector<std::string> events(std::string_view reason);
  void await_event(std::string_view reason, const std::string& part);
  [[nodiscard]] double syncs() const;
  /// Waits until `count` more passes have begun and ended.
  void await_syncs(int count) const;

  ControlPlane& cluster = ControlPlane::shared();
  /// Of the Secret, the Node and the host name.
  const std::string name;
  Machine machine;
  std::optional<Host> host;

 private:
  int submissions_ = 0;
};

}  // namespace davit::test
