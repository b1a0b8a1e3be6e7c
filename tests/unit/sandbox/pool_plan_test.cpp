#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include <davit/testing/checks.hpp>

#include <array>

namespace sandbox {
namespace {

using testing::HasSubstr;
using testing::Optional;
using namespace std::chrono_literals;

TEST(Pool, HandsOutFromTheFullestNodeAndDeletesTheUnreadyThenTheNewest) {
  const auto summary = [](std::chrono::seconds created, bool ready, const char* node) {
    return SandboxSummary{
        .created = davit::Time(created), .ready = ready, .has_ip = true, .node = node, .template_hash = "h"};
  };
  const std::array summaries{summary(1s, false, "b"), summary(2s, true, "a"), summary(3s, true, "b"),
                             summary(4s, true, "b")};
  std::vector<const SandboxSummary*> sandboxes;
  sandboxes.reserve(summaries.size());
  for (const SandboxSummary& one : summaries) sandboxes.push_back(&one);
  EXPECT_EQ(best_for_claim(sandboxes, nullptr), 2U);
  const TemplateRevision same{.hash = "h"};
  const TemplateRevision edited{.hash = "h", .fingerprint = 1};
  EXPECT_EQ(best_for_claim(sandboxes, &same), 2U);
  EXPECT_EQ(best_for_claim(sandboxes, &edited), std::nullopt);
  EXPECT_THAT(plan_pool(sandboxes, std::vector<bool>(4), 2).to_delete, testing::UnorderedElementsAre(0U, 3U));
  EXPECT_EQ(plan_pool(sandboxes, {true, false, false, false}, 5).missing, 1);
}

TEST(PoolLimits, BoundTheNumberAndTheBytesOfPooledSandboxes) {
  const PoolLimits limits{.replicas = 100, .spec_mib = 1};
  EXPECT_EQ(limits.violation(100, {.spec_bytes = 1000}), std::nullopt);
  EXPECT_THAT(limits.violation(101, {.spec_bytes = 1000}), Optional(HasSubstr("pools.maxReplicas")));
  EXPECT_THAT(limits.violation(2, {.spec_bytes = 600'000}), Optional(HasSubstr("pools.maxSpecMiB")));
}

}  // namespace
}  // namespace sandbox
