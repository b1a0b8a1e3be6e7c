#pragma once

#include "fixture.hpp"

#include <memory>
#include <stop_token>
#include <thread>

namespace davit::test {

inline constexpr std::string_view warm_pool_label = "agents.x-k8s.io/warm-pool-sandbox";
inline constexpr std::string_view template_label = "agents.x-k8s.io/sandbox-template-ref-hash";
inline constexpr std::string_view binding_annotation = "davit/binding";
inline constexpr std::string_view new_image = "podTemplate: {spec: {containers: [{name: main, image: new}]}}";
inline constexpr std::string_view ready = "Ready=True/DependenciesReady";

/// Starts a host with `extensions: true`, and waits for its CRDs. `options.config` is a merge patch for its
/// configuration.
std::unique_ptr<Host> start_extensions_host(HostOptions options = {});

/// Gives each test of templates, pools and claims a new namespace and a host of its own. The `spec` and
/// `metadata` arguments are YAML.
class ExtensionsTest : public SandboxTest {
 protected:
  explicit ExtensionsTest(const HostOptions& options = {});

  /// Creates the template "shell". `spec` is a merge patch for a spec with one container, whose Pods no
  /// scheduler handles.
  void create_template(std::string_view spec = "{}") const;
  /// Creates a pool of the template "shell".
  void create_pool(std::string_view name, int replicas, std::string_view spec = "{}") const;
  /// Creates a claim. `spec` is a merge patch for a spec that refers to the pool "warm".
  void create_claim(std::string_view name, std::string_view spec = "{}",
                    std::string_view metadata = "{}") const;
  void edit_spec(std::string_view resource, std::string_view name, std::string_view spec) const;

  /// Returns the names of the Sandboxes that are in any pool of the namespace.
  [[nodiscard]] std::vector<std::string> pooled_sandboxes() const;
  /// Creates the pool "warm", and runs its Pods until its Sandboxes are Ready. Returns their names.
  std::vector<std::string> fill_pool(int replicas, std::string_view spec = "{}") const;

  /// Waits until the claim has a Sandbox, and returns the Sandbox's name.
  [[nodiscard]] std::string bound_sandbox(std::string_view claim) const;
  /// Waits until a claim's condition matches `expected`, such as "Ready=False/ClaimExpired".
  [[nodiscard]] testing::AssertionResult claim_reports(std::string_view claim,
                                                       std::string_view expected) const;
  /// Waits until there are `claims` claims, and each controls exactly one Sandbox, which its status names.
  [[nodiscard]] testing::AssertionResult each_claim_has_own_sandbox(std::size_t claims) const;

  /// Returns the messages of the Warning Events with `reason` for the object `name`.
  [[nodiscard]] std::vector<std::string> warnings(std::string_view name, std::string_view reason) const;

  /// Acts as the kubelet: marks every new Pod as running and ready, until the thread is stopped.
  [[nodiscard]] std::jthread run_pods() const;

 private:
  explicit ExtensionsTest(std::unique_ptr<Host> started);

  std::unique_ptr<Host> own_host_;
};

}  // namespace davit::test
