#pragma once

#include <davit/testing/control_plane.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>

#include <string>
#include <vector>

namespace davit::test {

/// Runs `davit plan` as a ServiceAccount that has only what `davit manifests --read-only` prints.
class PlanUser {
 public:
  /// The ServiceAccount is in `ns`, which is also the namespace of the objects in files.
  PlanUser(ControlPlane& cluster, std::string config_file, std::string ns);

  [[nodiscard]] Command command(const std::vector<std::string>& arguments = {}) const;
  [[nodiscard]] Finished plan(const std::vector<std::string>& arguments = {}) const {
    return run(command(arguments));
  }
  /// Returns the plan as JSON. The test fails unless the exit status is `status`.
  [[nodiscard]] Json plan_as_json(int status, std::vector<std::string> arguments = {}) const;

  [[nodiscard]] std::vector<Audited> requests() const;
  /// Returns the requests that were neither reads nor access reviews.
  [[nodiscard]] std::vector<Audited> writes() const;
  /// Returns the name of the ServiceAccount and of its roles.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  [[nodiscard]] std::string user() const;

  ControlPlane& cluster_;
  Scratch folder_;
  std::string config_file_;
  std::string ns_;
  std::string name_;
};

/// Returns each write of a plan in JSON as "VERB KIND NAME", with "/SUBRESOURCE" after the kind.
std::vector<std::string> writes_of(const Json& plan);
/// Returns the `changes` of the plan's one write of that description. Throws if there is none.
Json changes_of(const Json& plan, const std::string& write);
std::vector<std::string> effects_of(const Json& plan);

}  // namespace davit::test
