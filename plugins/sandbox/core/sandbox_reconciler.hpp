#pragma once

#include "sandbox/core/child_reconciler.hpp"
#include "sandbox/core/expiry.hpp"
#include "sandbox/core/idle_reconciler.hpp"
#include "sandbox/core/sandbox_state.hpp"
#include "sandbox/core/status_writer.hpp"

#include <davit/context.hpp>
#include <davit/per_object.hpp>
#include <davit/result.hpp>

#include <string>
#include <utility>

namespace sandbox {

struct SandboxSettings {
  std::string cluster_domain;
  /// If this is false, the `pod-name` annotation is not added where it would only repeat the Sandbox's name.
  bool annotate_pod_name = true;
};

/// Reconciles Sandboxes: manages the Pod, Service and PVCs of each, and writes its status.
class SandboxReconciler {
 public:
  SandboxReconciler(SandboxCaches caches, Profiles profiles, SandboxSettings settings, IdleReconciler idle)
      : shared_{caches, std::move(profiles)}, settings_(std::move(settings)), idle_(idle) {}

  /// This is not thread-safe, so call it only during setup.
  void set_gate(PodGate gate) { shared_.gate = std::move(gate); }

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  [[nodiscard]] bool is_unchanged(const davit::Context& ctx, const davit::Object& sandbox,
                                  const SettledVersions& settled) const;
  davit::Result sync_or_expire(davit::Context& ctx, const davit::Object& cached, SandboxState& state);
  davit::Result sync(davit::Context& ctx, const davit::Object& sandbox, SandboxState& state,
                     const Expiry& expiry, const std::string& trace_context);
  davit::Result expire(davit::Context& ctx, const davit::Object& sandbox, SandboxState& state,
                       const Expiry& expiry);
  davit::Object write_status(davit::Context& ctx, const davit::Object& sandbox, const Json& status);

  SharedState shared_;
  const SandboxSettings settings_;
  const IdleReconciler idle_;
  StatusWriter status_writer_{{"conditions", "podIPs", "selector", "service", "serviceFQDN"}};
  davit::PerObject<SandboxState> states_;
};

}  // namespace sandbox
