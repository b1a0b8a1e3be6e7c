#include "sandbox/extensions/api/inherited_annotations.hpp"

#include "objects.hpp"
#include "sandbox/core/idle.hpp"

#include <davit/metadata.hpp>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

// Returns a claim or a template with that idle period. An empty period is left out.
Json asking_for(std::string_view period) {
  Json object = yaml("metadata: {name: a}");
  if (!period.empty()) davit::annotate(object, "davit/suspend-after-idle", period);
  return object;
}

Json inheriting(Json sandbox, std::string_view of_claim, std::string_view of_template, davit::Time now = {}) {
  return with_inherited_annotations(std::move(sandbox), asking_for(of_claim), asking_for(of_template), now);
}

std::string period_text(const Json& sandbox) {
  return std::string(davit::annotation(sandbox, "davit/suspend-after-idle"));
}

TEST(InheritedAnnotations, AClaimOnlyShortensAndAMalformedPeriodHasNoFallback) {
  EXPECT_EQ(period_text(inheriting(hello(), "", "10m")), "10m");
  EXPECT_EQ(period_text(inheriting(hello(), "2h", "")), "2h");
  EXPECT_EQ(period_text(inheriting(hello(), "90s", "10m")), "90s");
  EXPECT_EQ(period_text(inheriting(hello(), "1h", "10m")), "10m");
  EXPECT_EQ(period_text(inheriting(asking_for("5m"), "soon", "10m")), "");
  EXPECT_EQ(period_text(inheriting(asking_for("5m"), "1m", "0s")), "");
}

TEST(InheritedAnnotations, AreRemovedWithTheirSourceButTheSandboxKeepsItsOwn) {
  EXPECT_EQ(inheriting(hello(), "", ""), hello());
  EXPECT_EQ(inheriting(asking_for("5m"), "", ""), asking_for("5m"));
  const Json after = inheriting(inheriting(hello(), "1m", ""), "", "");
  EXPECT_EQ(period_text(after), "");
  EXPECT_FALSE(after["metadata"]["annotations"].contains("davit/inherited-annotations"));
}

TEST(InheritedAnnotations, ADeletedTemplateKeepsItsLimitAndTheClaimCanStillChange) {
  const Json bound = inheriting(hello(), "1m", "10m");
  const auto without_template = [&](std::string_view of_claim) {
    return with_inherited_annotations(bound, asking_for(of_claim), nullptr, {});
  };
  EXPECT_EQ(without_template("1m"), bound);
  EXPECT_EQ(period_text(without_template("5m")), "5m");
  EXPECT_EQ(period_text(without_template("1h")), "10m");
  EXPECT_EQ(period_text(without_template("")), "10m");
}

TEST(InheritedAnnotations, ThePodFailurePolicyComesOnlyFromTheTemplate) {
  const Json source = yaml("metadata: {annotations: {davit/pod-failure-policy: Recreate}}");
  EXPECT_EQ(with_inherited_annotations(hello(), source, asking_for(""), {}), hello());
  const Json sandbox = with_inherited_annotations(hello(), asking_for(""), source, {});
  EXPECT_EQ(davit::annotation(sandbox, "davit/pod-failure-policy"), "Recreate");
  EXPECT_EQ(sandbox["spec"], hello()["spec"]);
}

TEST(InheritedAnnotations, GettingAPeriodIsActivityUnlessTheSandboxIsSuspended) {
  const davit::Time first(1h);
  const Json bound = inheriting(hello(), "", "10m", first);
  EXPECT_EQ(last_activity(bound).value, first);
  EXPECT_EQ(last_activity(inheriting(bound, "1m", "10m", first + 1h)).value, first);
  EXPECT_EQ(last_activity(inheriting(hello("spec: {operatingMode: Suspended}"), "", "10m", first)).value,
            std::nullopt);
}

}  // namespace
}  // namespace sandbox
