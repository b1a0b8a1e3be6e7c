#pragma once

#include <davit/setup.hpp>
#include <davit/time.hpp>

#include <string_view>

namespace sandbox {

/// The SandboxClaim metrics, under the names that dashboards for agent-sandbox expect.
class ClaimMetrics {
 public:
  explicit ClaimMetrics(davit::Setup& setup);

  void bound(const davit::Context& ctx, const davit::Object& claim, const davit::Object& sandbox) const;
  /// Records the latency histograms. Call it once for each claim, when the claim first becomes Ready.
  void first_ready(const davit::Context& ctx, const davit::Object& claim, const davit::Object& sandbox,
                   davit::Time first_seen) const;

 private:
  davit::Metric creations_;
  davit::Metric since_webhook_;
  davit::Metric since_seen_;
  davit::Metric since_request_;
  davit::Metric sandbox_start_;
};

}  // namespace sandbox
