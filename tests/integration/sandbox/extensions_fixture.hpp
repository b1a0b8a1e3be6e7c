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

/// Starts a host with `extensions: true`, and waits for its CRDs. `options.config` is laid over that.
std::unique_ptr<Host> start_extensions_host(HostOptions options = {});

/// A fresh namespace with a host of its own, for templates, pools and claims. Text arguments are YAML.
class ExtensionsTest : public SandboxTest {
 protected:
  explicit ExtensionsTest(const HostOptions& options = {});

  /// `spec` is laid over that of a template with one container, which no scheduler picks up.
  void create_template(std::string_view spec = "{}") const;
  /// A pool of that template.
  void create_pool(std::string_view name, int replicas, std::string_view spec = "{}") const;
  /// `spec` is laid over a reference to the pool "warm".
  void create_claim(std::string_view name, std::string_view spec = "{}",
                    std::string_view metadata = "{}") const;
  void edit_spec(std::string_view resource, std::string_view name, std::string_view spec) const;

  /// The names of the Sandboxes that a pool holds.
  [[nodiscard]] std::vector<std::string> pooled_sandboxes() const;
  /// Creates the pool "warm", and runs its members' Pods until they are Ready. Returns their names.
  std::vector<std::string> fill_pool(int replicas, std::string_view spec = "{}") const;

  /// Waits until a claim has a Sandbox, and returns that one's name.
  [[nodiscard]] std::string bound_sandbox(std::string_view claim) const;
  /// Waits until a claim's condition reads as `expected`, such as "Ready=False/ClaimExpired".
  [[nodiscard]] testing::AssertionResult claim_reports(std::string_view claim,
                                                       std::string_view expected) const;
  /// Waits until there are `claims` claims, each reporting the one Sandbox that it alone controls.
  [[nodiscard]] testing::AssertionResult each_claim_has_own_sandbox(std::size_t claims) const;

  /// The messages of the Warning Events about the object of that name that have that reason.
  [[nodiscard]] std::vector<std::string> warnings(std::string_view name, std::string_view reason) const;

  /// Runs every Pod that appears, until the thread is stopped.
  [[nodiscard]] std::jthread run_pods() const;

 private:
  explicit ExtensionsTest(std::unique_ptr<Host> started);

  std::unique_ptr<Host> own_host_;
};

}  // namespace davit::test
