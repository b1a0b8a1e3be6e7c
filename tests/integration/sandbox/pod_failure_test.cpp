// Tests the annotation `davit/pod-failure-policy`.

#include "extensions_fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

using FailedPods = ExtensionsTest;

TEST_F(FailedPods, AreReplacedWithTheirVolumesOnlyUnderRecreateAndBackOffAcrossARestart) {
  constexpr std::string_view evicted = "{phase: Failed, reason: Evicted}";
  const auto last_failure = [&] { return yaml(annotation(sandbox("claimed"), "davit/last-pod-failure")); };
  create_template(pvc_template("work"));
  set_annotations("sandboxtemplates", "shell", {{"davit/pod-failure-policy", "Recreate"}});
  create_pool("warm", 0);
  create_claim("claimed", "lifecycle: {ttlSecondsAfterFinished: 0}");
  run_pod("claimed");
  ASSERT_TRUE(claim_reports("claimed", ready));
  create_ready("plain");
  const std::string volume = uid(pvc("work-claimed"));
  const std::string first_pod = uid(pod("claimed"));
  const std::string plain_pod = uid(pod("plain"));

  const Time failed = now();
  set_pod_status("plain", evicted);
  set_pod_status("claimed", evicted);
  ASSERT_TRUE(claim_reports("claimed", "Ready=False/PodFailed"));
  EXPECT_TRUE(eventually([&] { return warnings("claimed", "ReplacingFailedPod"); },
                         testing::ElementsAre("The Pod has failed (Evicted), and is replaced in 5s")));
  host.start();
  ASSERT_TRUE(eventually([&] { return uid(pod("claimed")); }, testing::Not(testing::AnyOf(first_pod, ""))));
  EXPECT_GE(now(), failed + 5s);
  run_pod("claimed");
  ASSERT_TRUE(claim_reports("claimed", ready));
  EXPECT_EQ(uid(pvc("work-claimed")), volume);
  EXPECT_EQ(uid(pod("plain")), plain_pod);
  EXPECT_TRUE(reports("plain", "Finished=True/PodFailed"));

  const Time failed_again = now();
  set_pod_status("claimed", evicted);
  ASSERT_TRUE(eventually(last_failure, includes({{"count", 2}})));
  EXPECT_GE(parse_time(last_failure()["replaceAt"].as_string()), failed_again + 10s);
}

}  // namespace
}  // namespace davit::test
