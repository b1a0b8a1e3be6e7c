// Tests who may create Movies and Plays, and what happens to those that are stored while the plugin is
// disabled, when no webhook checks them.

#include "api/client.hpp"
#include "api/kubeconfig.hpp"
#include "fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view admission_api = "/apis/admissionregistration.k8s.io/v1/";
constexpr std::string_view two_scenes = R"(
    screenplays: [{name: main, scenes: [{name: s, frames: [{name: f, action: ACTION}]},
                                        {name: t, frames: [{name: f, action: ACTION}]}]}])";
constexpr std::string_view config_maps = "[{apiVersion: v1, kind: ConfigMap}]";

class Admission : public OperatorTest {
 protected:
  void SetUp() override {
    OperatorTest::SetUp();
    cluster.apply_yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: tenant}}", ns);
    cluster.apply_yaml(R"(
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant}
rules: [{apiGroups: [core.kuberik.io], resources: ['*'], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}
subjects: [{kind: ServiceAccount, name: tenant}])",
                       ns);
    const Scratch directory;
    const std::string kubeconfig = directory.write("kubeconfig", cluster.kubeconfig_for(ns, "tenant").dump());
    tenant_.emplace(api::load_cluster({.kubeconfig = kubeconfig}), api::ClientOptions{});
  }

  // Sends a dry run as a user who has all permissions on Movies and Plays, and no others. Returns "admitted"
  // or the API server's error.
  std::string as_tenant(api::Method method, const std::string& path, const Json& body) {
    try {
      tenant_->send({.method = method,
                     .path = path,
                     .query = {{"dryRun", "All"}},
                     .body = body.dump(),
                     .content_type =
                         method == api::Method::Patch ? "application/merge-patch+json" : "application/json"},
                    os::CancelScope().within(default_patience));
      return "admitted";
    } catch (const Error& error) {
      return error.what();
    }
  }

  // Leaves the cluster with neither webhooks nor the admission policy, as release 1.0 does when the plugin is
  // disabled.
  void disable_plugin_and_remove_policy() {
    disable_plugin();
    for (const std::string_view resource :
         {"validatingadmissionpolicybindings", "validatingadmissionpolicies"}) {
      // There is no policy until the plugin has seen a Movie or a Play.
      const std::string object = concat(admission_api, resource, "/authors.operator.kuberik.io");
      if (!cluster.get(object).is_null()) cluster.remove(object);
    }
  }

  void remove_mark(std::string_view resource, std::string_view name) {
    cluster.patch(path(resource, name), yaml("metadata: {annotations: {davit/admitted: null}}"));
  }

  // Starts the host beside the validating webhook of a host of release 1.0 for one namespace. The webhook has
  // no rules, so nothing needs to serve it.
  void restart_beside_first_release(std::string_view its_namespace) {
    const std::string configurations = concat(admission_api, "validatingwebhookconfigurations");
    cluster.create(configurations, yaml(concat(R"(
        metadata: {name: old, labels: {davit/host: old}}
        webhooks:
          - name: validate.operator.kuberik.io
            admissionReviewVersions: [v1]
            clientConfig: {url: "https://127.0.0.1:1"}
            matchConditions: [{name: new-spec, expression: oldObject == null || object.spec != oldObject.spec}]
            sideEffects: None
            namespaceSelector:
              matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [)",
                                               its_namespace, "]}]")));
    restart();
    cluster.remove(configurations + "/old");
  }

  // Returns the result of a dry run that creates a Play, while the API server skips the mutating webhook as
  // it does when it reaches a replica of 1.0.
  std::string create_without_mark() {
    std::string result;
    // The host may restore its webhook before the Play is sent, so each attempt edits the webhook again.
    const auto attempt = [&] {
      cluster.patch(concat(admission_api, "mutatingwebhookconfigurations/davit"),
                    yaml(R"([{op: add, path: /webhooks/0/objectSelector,
                              value: {matchExpressions: [{key: marked, operator: Exists}]}}])"));
      return result = probe("screenplays: [{name: main}]");
    };
    must(eventually(attempt, testing::Not(HasSubstr("davit/admitted"))));
    return result;
  }

 private:
  std::optional<api::Client> tenant_;
};

TEST_F(Admission, OnlyAUserWhoMayCreateTheJobsAndPvcsMayCreateAMovieOrAPlay) {
  cluster.apply_yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}", ns);
  const Scratch directory;
  api::Client user(api::load_cluster({.kubeconfig = directory.write(
                                          "kubeconfig", cluster.kubeconfig_for(ns, "default").dump())}),
                   {});
  const auto responds_with = [&](std::string_view resource, const Json& object, const std::string& expected) {
    const auto attempt = [&]() -> std::string {
      try {
        user.send({.method = api::Method::Post,
                   .path = path(resource),
                   .query = {{"dryRun", "All"}},
                   .body = object.dump()},
                  os::CancelScope().within(default_patience));
        return "admitted";
      } catch (const Error& error) {
        return error.what();
      }
    };
    return eventually(attempt, HasSubstr(expected));
  };
  const auto may_create = [&](std::string_view more) {
    grant(concat("[{apiGroups: ['*'], verbs: [create], resources: [movies, plays", more, "]}]"));
  };
  const std::string pvcs = "volumeClaimTemplates: [{metadata: {name: data}}]";
  const Json play_with_pvc = manifest("Play", "p", "screenplays: [{name: main}]\n" + pvcs);

  may_create("");
  EXPECT_TRUE(responds_with("movies", movie_manifest("m", "[]"), "a Movie creates jobs"));
  EXPECT_TRUE(
      responds_with("plays", manifest("Play", "p", "screenplays: [{name: main}]"), "a Play creates jobs"));
  may_create(", jobs");
  EXPECT_TRUE(responds_with("movies", movie_manifest("m", "[]"), "admitted"));
  EXPECT_TRUE(responds_with("movies", movie_manifest("m", "[]", "template: {spec: {" + pvcs + "}}"),
                            "creates persistentvolumeclaims"));
  EXPECT_TRUE(responds_with("plays", play_with_pvc, "creates persistentvolumeclaims"));
  may_create(", jobs, persistentvolumeclaims");
  EXPECT_TRUE(responds_with("plays", play_with_pvc, "admitted"));
}

TEST_F(Admission, WhileThePluginIsOffTheApiServerStillDeniesUsersWhoMayNotCreateJobs) {
  using enum api::Method;
  create_movie();
  const Json admitted = create_play("p", two_scenes);
  disable_plugin();

  Json copy = manifest("Play", "copy", two_scenes);
  annotate(copy, "davit/admitted", annotation(admitted, "davit/admitted"));
  const auto denied = HasSubstr("creates jobs, which \"system:serviceaccount:");
  ASSERT_TRUE(eventually([&] { return as_tenant(Post, path("plays"), copy); }, denied));
  EXPECT_THAT(as_tenant(Post, path("movies"), movie_manifest("m", config_maps)), denied);
  for (const std::string& object : {path("plays", "p"), path("movies", "movie")}) {
    EXPECT_THAT(as_tenant(Patch, object, yaml("metadata: {annotations: {davit/admitted: x}}")), denied);
    EXPECT_THAT(as_tenant(Patch, object + "/status", yaml("status: {}")), denied);
    EXPECT_EQ(as_tenant(Patch, object, yaml("metadata: {labels: {a: b}}")), "admitted");
  }
  EXPECT_THAT(as_tenant(Patch, path("plays", "p"), yaml("spec: {input: '1'}")), denied);
  EXPECT_THAT(as_tenant(Patch, path("movies", "movie"), yaml("spec: {serviceAccountName: x}")), denied);
  restart();
}

TEST_F(Admission, APlayThatNoWebhookSawGetsNothingWhateverMarkOrStatusItHas) {
  const Json admitted = create_play("admitted", two_scenes);
  ASSERT_FALSE(job("admitted").is_null());
  disable_plugin_and_remove_policy();
  create_play("bare", two_scenes);
  Json copy = manifest("Play", "copied-mark", two_scenes);
  annotate(copy, "davit/admitted", annotation(admitted, "davit/admitted"));
  cluster.create(path("plays"), copy);
  create_play("forged-status", two_scenes);
  cluster.patch(path("plays", "forged-status") + "/status", yaml("status: {phase: Running}"));
  restart();

  for (const std::string_view name : {"bare", "copied-mark", "forged-status"})
    EXPECT_TRUE(has_status(name, "{phase: Error, reason: NotAdmitted}")) << name;
  EXPECT_THAT(names("jobs"), SizeIs(1));
  EXPECT_THAT(names("configmaps"), ElementsAre("admitted-vars"));
}

TEST_F(Admission, APlayWhoseSpecWasChangedStartsNoFurtherJob) {
  create_play("p", two_scenes);
  ASSERT_FALSE(job("p").is_null());
  disable_plugin();
  cluster.patch(path("plays", "p"), yaml("spec: {input: '1'}"));
  end_job("p");
  restart();
  EXPECT_TRUE(has_status("p", "{phase: Error, reason: InvalidSpec}"));
  EXPECT_THAT(names("jobs"), SizeIs(1));
}

TEST_F(Admission, AMovieThatWasCreatedOrEditedUncheckedWaitsUntilSomeoneAdmitsIt) {
  create_movie("onDelete: bye");
  apply_widget("w");
  finish_play(play_of("w", "1"));
  disable_plugin_and_remove_policy();
  cluster.patch(path("movies", "movie"), yaml("spec: {maxConcurrentPlays: 3}"));
  cluster.create(path("movies"),
                 movie_manifest("new", "[{apiVersion: extensions.kuberik.io/v1, kind: Widget}]"));
  apply_widget("w", 2);
  restart();

  ASSERT_TRUE(has_reason("NotAdmitted"));
  ASSERT_TRUE(has_reason("NotAdmitted", "new"));
  // An edit that changes neither the spec nor the mark does not admit the Movie.
  cluster.patch(path("movies", "new"), yaml("metadata: {labels: {a: b}}"));
  EXPECT_TRUE(consistently([&] { return runs("w"); }, ElementsAre("1"), 1500ms));
  EXPECT_THAT(get("widgets", "w")["metadata"]["finalizers"].items(), SizeIs(1));

  const Json again = yaml("metadata: {annotations: {davit/admitted: again}}");
  EXPECT_THAT(as_tenant(api::Method::Patch, path("movies", "movie"), again), HasSubstr("creates jobs"));
  cluster.patch(path("movies", "movie"), again);
  finish_play(play_of("w", "2"));
  EXPECT_TRUE(has_reason("NotAdmitted", "new"));
}

TEST_F(Admission, MoviesAndPlaysThatWereRunningWithoutAMarkContinue) {
  create_movie();
  create_play("p", two_scenes);
  ASSERT_FALSE(job("p").is_null());
  apply_widget("w");
  const std::string name = play_of("w", "1");
  ASSERT_FALSE(job(name).is_null());
  disable_plugin_and_remove_policy();
  remove_mark("movies", "movie");
  remove_mark("plays", "p");
  // Reset the Movie's Play to how it would be if the old host had stopped just after creating it.
  const Json unstarted = get("plays", name);
  cluster.remove(path("configmaps", name + "-vars"));
  cluster.remove(path("configmaps", name + "-input"));
  cluster.patch(path("plays", name) + "/status", yaml("status: null"));
  remove_mark("plays", name);
  restart();

  end_job("p");
  end_job("p", "t/f");
  EXPECT_TRUE(has_status("p", "phase: Complete"));
  ASSERT_TRUE(eventually([&] {
    const Json now = get("plays", name);
    return !now.is_null() && now["metadata"]["uid"] != unstarted["metadata"]["uid"];
  }));
  finish_play(name);
}

TEST_F(Admission, WhatTheFirstReleaseAdmitsDuringAnUpgradeRunsUntilThePolicyIsEdited) {
  disable_plugin_and_remove_policy();
  create_play("p", two_scenes);
  cluster.create(path("movies"), movie_manifest("movie", config_maps));
  restart_beside_first_release(ns);
  EXPECT_TRUE(has_status("p", "phase: Running"));
  EXPECT_TRUE(has_reason("Watching"));
  EXPECT_THAT(create_without_mark(), testing::StartsWith("{"));

  cluster.patch(concat(admission_api, "validatingadmissionpolicies/authors.operator.kuberik.io"),
                yaml("spec: {variables: [{name: edited, expression: 'true'}]}"));
  EXPECT_THAT(create_without_mark(), HasSubstr("is not registered yet"));
  disable_plugin_and_remove_policy();
  restart();
}

TEST_F(Admission, APlayOutsideTheNamespacesOfTheFirstReleaseStillNeedsAMark) {
  disable_plugin_and_remove_policy();
  create_play("p", two_scenes);
  restart_beside_first_release("other");
  EXPECT_TRUE(has_status("p", "{phase: Error, reason: NotAdmitted}"));
  EXPECT_THAT(create_without_mark(), HasSubstr("is not registered yet"));
  disable_plugin();
  restart();
}

TEST_F(Admission, APlayWhoseJobsWouldBeHugeIsDeniedAndEndsInErrorIfItIsStored) {
  Json wide = manifest("Play", "wide", "screenplays: []");
  const Json pod{{"containers", Json::array(Json::Array(4000, {{"image", "b"}}))}};
  const Json scene{{"name", "s"}, {"frames", Json::array({{{"action", {{"template", {{"spec", pod}}}}}}})}};
  wide.edit("spec").edit("screenplays").push({{"name", "main"}, {"scenes", Json::array({scene})}});
  for (int i = 0; i < 256; ++i) wide.edit("spec").edit("vars").push({{"name", concat("V", i)}});

  EXPECT_THAT([&] { cluster.create(path("plays"), wide); },
              fails(Code::Refused, "frames[0].action: its Job would have more than 1048576 bytes"));
  disable_plugin();
  cluster.create(path("plays"), wide);
  restart();
  EXPECT_TRUE(has_status("wide", "{phase: Error, reason: InvalidSpec}"));
  EXPECT_THAT(names("jobs"), IsEmpty());
}

}  // namespace
}  // namespace davit::test
