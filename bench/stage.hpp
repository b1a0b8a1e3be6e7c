#pragma once

#include "load.hpp"

#include <davit/testing/control_plane.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

/// Returns an environment variable, or `fallback` if it is unset or empty.
std::string setting(const char* name, const char* fallback = "");

void print(std::string_view who, const Figures& figures);
double median_of(const std::vector<Figures>& rounds, const std::string& name);

/// A build of davit, and how it is configured.
struct Build {
  /// Returns the build that this program belongs to, or the one in DAVIT_BUILD, with default settings.
  static Build own();

  /// The directory that has bin/davit.
  std::string directory;
  /// The `config` of each plugin, by the plugin's name. A scenario adds its own settings to it.
  Json settings = Json::object();
};

/// A control plane on which every controller runs as the same user, with all RBAC permissions.
class Stage {
 public:
  Stage();

  /// Returns the command for davit with no leader election. `changes` is YAML to add to its config, and
  /// enables the plugins. If `server` is not empty, davit connects to that URL and not to the API server.
  [[nodiscard]] Command davit(const Build& build, std::string_view changes,
                              std::string_view server = {}) const;
  /// Returns the command for the peer, with no client rate limit and as many workers as davit has.
  [[nodiscard]] Command peer() const;

  /// Kills davit, and deletes its webhook configurations, which would slow down or fail later writes.
  void retire(const Process& davit);

  /// Returns how many writes the controllers have sent so far.
  [[nodiscard]] double writes() const;

  ControlPlane cluster;

 private:
  Scratch folder_;
  Json kubeconfig_;
};

}  // namespace davit::test
