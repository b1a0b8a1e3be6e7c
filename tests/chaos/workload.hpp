#pragma once

#include "integration/nodeagent/fixture.hpp"
#include "integration/pvcscaling/fixture.hpp"
#include "integration/sidecar/fake_atomix.hpp"
#include "support/random.hpp"

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace davit::test {

/// Simulates the plugins' users and the parts of a cluster that a bare control plane lacks, and checks the
/// invariants. It observes the hosts only through the API server and the node's files.
class Workload {
 public:
  using Violations = std::set<std::string>;

  Workload(ControlPlane& cluster, const Machine& machine, std::uint64_t seed);

  /// Creates the objects that the random changes need. If it throws, it can be called again.
  void prepare();
  /// Makes one random change that a user might make. Like `simulate_cluster`, it throws if a request fails.
  void change_something();
  /// Simulates one round of the kubelet, the Job controller and a storage driver. It also looks for
  /// violations.
  void simulate_cluster();

  /// Returns what has not converged yet.
  [[nodiscard]] Violations unsettled();
  /// Returns what should never have happened, judging by the rounds so far and by the hosts' requests.
  [[nodiscard]] Violations violations(const std::vector<Audited>& requests);

 private:
  [[nodiscard]] Json::Array list(std::string_view resource) const;
  [[nodiscard]] std::string pick(std::string_view prefix, std::size_t among);
  void create(std::string_view resource, std::string_view name, std::string_view rest);
  /// Deletes an object. Returns whether it existed.
  bool remove(std::string_view resource, std::string_view name);

  void change_sandbox();
  void change_claim();
  void change_volume();
  void change_atomix();
  void change_greeting();
  void change_node();

  void expect_claims_to_keep_their_sandboxes();
  void run_pods(const Json::Array& pods);
  void resize_volumes();
  void expect_distinct(const Json::Array& objects, std::string_view what,
                       std::string (*value_of)(const Json&));

  void check_sandboxes(Violations& violations) const;
  void check_atomix(Violations& violations) const;
  void check_the_rest(Violations& violations) const;

  ControlPlane& cluster_;
  const Machine& machine_;
  Random random_;
  int serial_ = 0;
  FakeSidecar disks_;
  FakeAtomix sidecars_{disks_.ip(), {5678, 5680}};

  std::mutex mutex_;  // This guards the three members below.
  /// The first Sandbox that each SandboxClaim has named, by UID.
  std::map<std::string, std::string> first_sandbox_;
  /// The largest storage request that each PVC has had, by UID.
  std::map<std::string, std::int64_t> largest_;
  Violations violations_;
};

}  // namespace davit::test
