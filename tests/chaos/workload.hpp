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

/// All that surrounds the plugins: their users, the parts of a cluster that a bare control plane lacks, and
/// what must hold. It knows the hosts only through the API server, and the files of the node.
class Workload {
 public:
  using Violations = std::set<std::string>;

  Workload(ControlPlane& cluster, const Machine& machine, std::uint64_t seed);

  /// Makes what the changes build on. It can be repeated until it no longer throws.
  void prepare();
  /// One random thing that a user does. Like `play_cluster`, it throws if a request fails.
  void change_something();
  /// One turn of the kubelet, the Job controller and a storage driver. It also looks for violations.
  void play_cluster();

  /// What has not settled yet.
  [[nodiscard]] Violations unsettled();
  /// What should never have happened, going by the turns so far and by the hosts' requests.
  [[nodiscard]] Violations violations(const std::vector<Audited>& requests);

 private:
  [[nodiscard]] Json::Array list(std::string_view resource) const;
  [[nodiscard]] std::string pick(std::string_view prefix, std::size_t among);
  void create(std::string_view resource, std::string_view name, std::string_view rest);
  /// Returns whether it was there.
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
  Disks disks_;
  FakeAtomix sidecars_{disks_.ip(), {5678, 5680}};

  std::mutex mutex_;  // For the three below.
  /// The first Sandbox that each SandboxClaim has named, by UID.
  std::map<std::string, std::string> first_sandbox_;
  /// The largest request that each claim has shown, by UID.
  std::map<std::string, std::int64_t> largest_;
  Violations violations_;
};

}  // namespace davit::test
