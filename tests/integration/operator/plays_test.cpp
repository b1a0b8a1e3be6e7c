// Tests Plays that are created directly, with no Movie. No Job controller runs, so the tests end each Job
// themselves.

#include "fixture.hpp"

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view one_frame =
    "screenplays: [{name: main, scenes: [{name: s, frames: [{name: f, action: ACTION}]}]}]";
constexpr std::string_view pvc_spec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}";

class Plays : public OperatorTest {
 protected:
  static std::string with_pvc(std::string_view spec) {
    return concat("volumeClaimTemplates: [{metadata: {name: data}, spec: ", pvc_spec, "}]\n", spec);
  }

  // Creates a Play whose scene "a" has the frames "bad" and "good", followed by the scene "b".
  void two_scenes(std::string_view name, std::string_view scene = "", std::string_view frame = "") {
    create_play(name, with_pvc(concat(R"(
screenplays:
  - name: main
    scenes:
      - {name: a, frames: [{name: bad, action: ACTION, )",
                                      frame, "}, {name: good, action: ACTION}], ", scene, R"(}
      - {name: b, frames: [{action: ACTION}]})")));
  }

  [[nodiscard]] bool has_pvc(std::string_view name) const {
    const Json pvc = get("persistentvolumeclaims", name);
    return !pvc.is_null() && !pvc["metadata"].contains("deletionTimestamp");
  }
};

TEST_F(Plays, ASceneStartsOnlyWhenAllFramesOfTheLastHaveEnded) {
  two_scenes("p");
  ASSERT_TRUE(has_status("p", "{phase: Running, varsConfigMap: p-vars, provisionedVolumes: {data: p-data}}"));
  EXPECT_THAT(job("p", "a/bad"), includes(yaml(R"(
      metadata:
        labels: {runner: kuberik, core.kuberik.io/play: p}
        ownerReferences: [{kind: Play, name: p, controller: true}]
      spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never}}})")));
  end_job("p", "a/bad");
  ASSERT_TRUE(has_status("p", "frames: {a/bad: 0}"));
  EXPECT_THAT(names("jobs"), SizeIs(2));

  end_job("p", "a/good");
  end_job("p", "b/0");
  ASSERT_TRUE(
      has_status("p", "{phase: Complete, frames: {a/bad: 0, a/good: 0, b/0: 0}, provisionedVolumes: null}"));
  EXPECT_TRUE(eventually([&] { return has_pvc("p-data"); }, false));
  // The status is written for Created, for Running, and once for each Job that ends.
  EXPECT_TRUE(eventually([&] { return requests("patch", "plays/status"); }, 5U));
}

TEST_F(Plays, AFailedFrameLetsItsSiblingFinishAndStopsLaterScenes) {
  two_scenes("p");
  end_job("p", "a/bad", false);
  ASSERT_TRUE(has_status("p", "{phase: Running, frames: {a/bad: 1}}"));
  end_job("p", "a/good");
  ASSERT_TRUE(has_status("p", "{phase: Failed, reason: FrameFailed, frames: {a/bad: 1, a/good: 0}}"));
  EXPECT_THAT(get("plays", "p")["status"]["message"].as_string(),
              HasSubstr("frame a/bad failed: its Job p-bad-"));
  EXPECT_THAT(names("jobs"), SizeIs(2));
}

TEST_F(Plays, IgnoredErrorsNeverFailThePlayOrDeleteItsPvcs) {
  two_scenes("frame", "", "ignoreErrors: true");
  two_scenes("scene", "ignore_errors: true");
  two_scenes("camel", "ignoreErrors: true");
  for (const std::string name : {"frame", "scene", "camel"}) {
    end_job(name, "a/bad", false);
    end_job(name, "a/good");
    ASSERT_FALSE(job(name, "b/0").is_null());
    EXPECT_TRUE(has_pvc(name + "-data"));
    end_job(name, "b/0");
    EXPECT_TRUE(
        has_status(name, concat("{phase: Complete, frames: {a/bad: ", name == "frame" ? 0 : 1, "}}")));
  }
}

TEST_F(Plays, CopiesOfAFrameWithALongNameAreDistinctJobs) {
  const std::string name(63, 'p');
  const std::string frame = "Ünruly Name." + std::string(27, 'f');
  create_play(
      name,
      concat("screenplays: [{name: main, scenes: [{name: s, frames: [{copies: 3, action: ACTION, name: ",
             frame, "}]}]}]"));
  for (int copy = 0; copy < 3; ++copy) {
    EXPECT_THAT(
        job(name, concat("s/", frame, "/", copy))["spec"]["template"]["spec"]["containers"].item(0)["env"],
        includes(yaml(concat("[{name: FRAME_COPY_INDEX, value: '", copy, "'}]"))));
  }
  EXPECT_THAT(names("jobs"), SizeIs(3));
}

TEST_F(Plays, ConditionsSkipFramesAndFailScenesAndStoriesRunInOrder) {
  create_play("p", R"(
      input: '{"tier": "gold"}'
      vars: [{name: TIER, valueFrom: {inputRef: {gjsonPath: tier}}}]
      screenplays:
        - name: main
          scenes:
            - {name: a, frames: [{name: skipped, action: ACTION, skipCondition: [{TIER: gold}]}, {name: nested, story: inner}]}
            - {name: b, pass: [{TIER: silver}], frames: [{action: ACTION}]}
        - {name: inner, scenes: [{name: one, frames: [{action: ACTION}]}, {name: two, frames: [{action: ACTION}]}]})");
  ASSERT_FALSE(job("p", "a/nested/one/0").is_null());
  EXPECT_THAT(names("jobs"), SizeIs(1));
  end_job("p", "a/nested/one/0");
  end_job("p", "a/nested/two/0");
  EXPECT_TRUE(
      has_status("p", "{phase: Failed, reason: SceneNotPassed, frames: {a/skipped: 0, a/nested: 0}}"));
  EXPECT_THAT(names("jobs"), SizeIs(2));
}

TEST_F(Plays, APlayResumesAfterTheHostIsKilledAndADeletedJobCountsAsFailed) {
  two_scenes("p");
  two_scenes("job-deleted");
  const std::string deleted_job(job("job-deleted", "a/bad")["metadata"]["name"].as_string());
  end_job("p", "a/bad");
  host->stop(SIGKILL);
  end_job("p", "a/good");
  cluster.remove(path("jobs", deleted_job), {{"propagationPolicy", "Background"}});
  // Make it look as if the host had died after creating the Jobs and before recording them in the status.
  cluster.patch(path("plays", "p") + "/status", yaml("status: {jobs: null, frames: null}"));
  restart();

  end_job("p", "b/0");
  EXPECT_TRUE(has_status("p", "phase: Complete"));
  EXPECT_TRUE(has_status("job-deleted", "{phase: Running, frames: {a/bad: 1}}"));
  cluster.remove(path("jobs", job("job-deleted", "a/good")["metadata"]["name"].as_string()),
                 {{"propagationPolicy", "Background"}});
  EXPECT_TRUE(has_status("job-deleted", "{phase: Failed, frames: {a/good: 1}}"));
  EXPECT_EQ(requests("create", "jobs"), 5U);
}

TEST_F(Plays, AnObjectThatThePlayDoesNotOwnIsNeitherAdoptedNorDeleted) {
  const Json pvc = cluster.create(path("persistentvolumeclaims"),
                                  yaml(concat("{metadata: {name: p-data}, spec: ", pvc_spec, "}")));
  create_play("p", with_pvc(one_frame));
  EXPECT_TRUE(has_status("p", "{phase: Error, reason: NameConflict}"));
  EXPECT_EQ(get("persistentvolumeclaims", "p-data"), pvc);
  EXPECT_THAT(names("jobs"), IsEmpty());
}

TEST_F(Plays, APlayWaitsForTheChildrenOfADeletedPlayOfTheSameName) {
  create_play("p", one_frame);
  ASSERT_TRUE(has_status("p", "phase: Running"));
  cluster.patch(path("configmaps", "p-vars"), yaml("metadata: {finalizers: [test.example/hold]}"));
  cluster.remove(path("plays", "p"));
  create_play("p", one_frame);
  ASSERT_TRUE(has_status(
      "p", "{phase: null, message: 'waiting: ConfigMap p-vars belongs to a deleted Play and still exists'}"));
  cluster.remove(path("configmaps", "p-vars"));
  cluster.patch(path("configmaps", "p-vars"), yaml("metadata: {finalizers: null}"));
  EXPECT_TRUE(has_status("p", "{phase: Running, message: null}"));
}

TEST_F(Plays, AnInvalidJobEndsThePlayAndAQuotaOnlyBlocksIt) {
  create_play("invalid", R"(screenplays: [{name: main, scenes: [{name: s, frames: [
                       {action: {template: {spec: {containers: [{command: [no-image]}]}}}}]}]}])");
  ASSERT_TRUE(has_status("invalid", "{phase: Error, reason: Rejected}"));
  EXPECT_THAT(get("plays", "invalid")["status"]["message"].as_string(), HasSubstr("containers[0].image"));

  const std::string quota = concat("/api/v1/namespaces/", ns, "/resourcequotas/none");
  cluster.apply_yaml(
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {count/jobs.batch: 0}}}",
      ns);
  cluster.patch(quota + "/status",
                yaml("status: {hard: {count/jobs.batch: 0}, used: {count/jobs.batch: 0}}"));
  create_play("blocked", one_frame);
  ASSERT_TRUE(
      eventually([&] { return get("plays", "blocked")["status"].dump(); }, HasSubstr("exceeded quota")));
  cluster.remove(quota);
  finish_play("blocked");
}

TEST_F(Plays, APvcKeepsItsProtectionWhateverBecomesOfTheJobs) {
  create_play("p", with_pvc(R"(screenplays: [{name: main, scenes: [{name: s, frames: [
                            {name: f, action: ACTION}, {action: {template: {spec: {containers: [{}]}}}}]}]}])"));
  ASSERT_TRUE(has_status("p", "{phase: Error, reason: Rejected}"));
  ASSERT_TRUE(eventually([&] { return has_pvc("p-data"); }, false));
  // The PVC must stay protected after the Job is deleted, because the Job's Pod may still be running.
  cluster.remove(path("jobs", job("p")["metadata"]["name"].as_string()),
                 {{"propagationPolicy", "Background"}});
  EXPECT_TRUE(consistently([&] { return get("persistentvolumeclaims", "p-data")["metadata"]["finalizers"]; },
                           Json::array({"kubernetes.io/pvc-protection"}), std::chrono::milliseconds(500)));
}

TEST_F(Plays, AnInvalidSpecIsDeniedWithItsPathAndEndsInErrorIfItIsStored) {
  const std::string cycle = "screenplays: [{name: main, scenes: [{name: s, frames: [{story: main}]}]}]";
  EXPECT_THAT(
      [&] { create_play("p", cycle); },
      fails(Code::Refused, "spec.screenplays[0].scenes[0].frames[0].story: the stories form a cycle"));
  EXPECT_THAT([&] { create_play("p", "screenplays: [{name: other}]"); },
              fails(Code::Refused, "spec.entry: no screenplay"));
  EXPECT_THAT([&] { create_play(std::string(64, 'p'), one_frame); },
              fails(Code::Refused, "metadata.name: must have at most 63"));
  EXPECT_THAT([&] { create_movie("onDelete: nowhere"); },
              fails(Code::Refused, "spec.operates[0].onDelete: no screenplay"));

  create_play("fixed", one_frame);
  EXPECT_THAT([&] { cluster.patch(path("plays", "fixed"), yaml("spec: {input: '1'}")); },
              fails(Code::Refused, "cannot be changed"));
  host->stop(SIGKILL);
  EXPECT_NO_THROW(cluster.patch(path("plays", "fixed"), yaml("metadata: {labels: {while: down}}")));
  EXPECT_THAT([&] { create_play("p", one_frame); }, fails(Code::Refused, "failed calling webhook"));

  cluster.remove("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/davit");
  ASSERT_TRUE(eventually([&] { return !create_play("p", cycle).is_null(); }));
  cluster.create(path("movies"),
                 movie_manifest("movie", "[{apiVersion: v1, kind: ConfigMap, screenplay: nowhere}]"));
  restart();
  EXPECT_TRUE(has_status("p", "{phase: Error, reason: InvalidSpec}"));
  EXPECT_TRUE(has_reason("InvalidSpec"));
  EXPECT_THAT(names("jobs"), ElementsAre(testing::StartsWith("fixed-")));
}

}  // namespace
}  // namespace davit::test
