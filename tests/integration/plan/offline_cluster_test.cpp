// `OfflineCluster`, and how far its writes agree with those of a real API server.

#include "fixture.hpp"
#include "os/file.hpp"

namespace davit::test {
namespace {

using namespace std::chrono_literals;

std::string gadget_with(std::string_view spec, std::string_view name = "a") {
  return concat("{apiVersion: test.davit.dev/v1, kind: Gadget, metadata: {name: ", name, "}, spec: {", spec,
                "}}");
}

class NoCluster : public testing::Test {
 protected:
  static constexpr std::string_view gadget = "/apis/test.davit.dev/v1/namespaces/default/gadgets/a";
  static constexpr std::string_view child = "/api/v1/namespaces/default/configmaps/a";

  void settle_with(std::string_view spec) {
    cluster.apply_yaml(gadget_with(spec));
    cluster.settle();
  }

  OfflineCluster cluster{{.config = config_with("gadget: {}")}};
};

TEST_F(NoCluster, AppliesDefaultsSchemasAndWebhooks) {
  EXPECT_THAT(cluster.apply_yaml(gadget_with("")).at(0),
              includes(yaml("{metadata: {generation: 1, labels: {admitted: 'true'}}, spec: {size: 1}}")));
  for (const auto& [spec, cause] :
       std::map<std::string, std::string>{{"size: 0", "spec.size must be at least 1"},
                                          {"size: 11", "it is too large"},
                                          {"sise: 1", "spec.sise"}}) {
    EXPECT_THAT([&] { cluster.apply_yaml(gadget_with(spec, "b")); }, fails(Code::Refused, cause));
  }
  EXPECT_THAT(cluster.patch(concat(gadget, "/status"), yaml("{spec: {size: 2}, status: {note: x}}")),
              includes(yaml("{metadata: {generation: 1}, spec: {size: 1}, status: {note: x}}")));
}

TEST_F(NoCluster, RepairsAChildAndChangesNothingAfterARestart) {
  settle_with("data: {color: red}");
  EXPECT_EQ(cluster.writes_to("gadgets/status"), 1);
  cluster.patch(child, yaml("{data: {color: blue}, metadata: {labels: {gadget: null}}}"));
  cluster.settle();
  EXPECT_EQ(cluster.get(child)["data"], yaml("color: red"));
  cluster.remove(child);
  EXPECT_EQ(cluster.get(child), Json());
  cluster.settle();
  const Json repaired = cluster.get(child);
  EXPECT_THAT(cluster.list("/api/v1/configmaps?labelSelector=gadget=true"), ElementsAre(repaired));
  EXPECT_THAT(cluster.list("/api/v1/configmaps?labelSelector=gadget=false"), IsEmpty());

  const auto writes = cluster.writes_to("configmaps");
  cluster.restart();
  cluster.settle();
  EXPECT_EQ(cluster.writes_to("configmaps"), writes + 1);
  EXPECT_EQ(cluster.get(child), repaired);
  EXPECT_THAT([&] { cluster.apply_yaml(gadget_with("size: 11", "b")); }, fails(Code::Refused, "too large"));
}

TEST_F(NoCluster, FiresTimersAtTheirTimeOnTheClockOfThePlugin) {
  const Time start = cluster.now();
  settle_with("lifetime: 24h, do: enqueue");
  cluster.advance(24h - 1ms);
  EXPECT_THAT(cluster.effects(), ElementsAre(format_time(start + 1min)));
  EXPECT_NE(cluster.get(gadget), Json());
  cluster.advance(1ms);
  EXPECT_EQ(cluster.get(gadget), Json());
  EXPECT_EQ(cluster.now(), start + 24h);
}

TEST_F(NoCluster, KeepsAFinalizerAndRetriesWhileAnOutsideApiIsDown) {
  int status = 200;
  cluster.on_http([&](const auto&) { return OfflineCluster::HttpResponse{.status = status}; });
  settle_with("catalog: 'http://127.0.0.1:1', size: 3");
  const OfflineCluster::HttpRequest put = cluster.http_requests().at(0);
  EXPECT_EQ(concat(put.method, " ", put.url, " ", put.headers.at("authorization"), " ", put.body),
            "PUT http://127.0.0.1:1/a Bearer token 3");

  status = 0;
  cluster.remove(gadget);
  cluster.settle();
  EXPECT_THAT(cluster.errors(), ElementsAre(HasSubstr("gadget default/a: DELETE http://127.0.0.1:1/a: ")));
  EXPECT_THAT(
      cluster.list("/api/v1/namespaces/default/events"),
      ElementsAre(includes(yaml("{type: Warning, reason: CatalogFailed, involvedObject: {name: a}}"))));
  // The retries are 5, 10 and 20 ms apart.
  cluster.advance(35ms);
  EXPECT_EQ(cluster.http_requests().size(), 5);
  EXPECT_NE(cluster.get(gadget), Json());

  status = 204;
  cluster.advance(40ms);
  EXPECT_EQ(cluster.get(gadget), Json());
  EXPECT_THAT(cluster.errors(), IsEmpty());
}

TEST_F(NoCluster, FailsAReconcilerThatNeverSettles) {
  EXPECT_THAT([&] { settle_with("do: count"); },
              fails(Code::Failed,
                    "not settling: after 100 rounds, these keys are still reconciled: gadget default/a"));
}

TEST_F(NoCluster, EnforcesTheDeclaredRbacRules) {
  settle_with("do: read-a-pod");
  EXPECT_THAT(cluster.errors(), ElementsAre(HasSubstr("pods")));
}

TEST_F(NoCluster, RemovesTheOwnerOfTheDependentsThatADeleteOrphans) {
  settle_with("data: {color: red}");
  const Json send{{"verb", "delete"}, {"orphaning", true}, {"object", cluster.get(gadget)}};
  cluster.apply_yaml(gadget_with("send: " + quote(send.dump()), "b"));
  cluster.settle();
  EXPECT_EQ(cluster.get(gadget), Json());
  EXPECT_THAT(cluster.get(child), includes(yaml("metadata: {name: a, ownerReferences: null}")));
}

TEST_F(NoCluster, NamesTheMistakesOfATest) {
  EXPECT_THAT([&] { cluster.list("/api/v1/secrest"); }, fails(Code::Refused, "no plugin or object has"));
  EXPECT_THAT(cluster.list("/api/v1/secrets"), IsEmpty());
  EXPECT_THAT([&] { cluster.get("configmaps/a"); }, fails(Code::Invalid, "does not name a resource"));
  EXPECT_THAT([&] { cluster.apply_yaml("kind: Pod"); }, fails(Code::Invalid, "needs an apiVersion"));
  EXPECT_THAT([&] { cluster.advance(-1s); }, fails(Code::Invalid, "only forward"));
  EXPECT_THAT([] { OfflineCluster second({}); }, fails(Code::Invalid, "only one OfflineCluster"));
}

TEST(NoClusterWithAShippedPlugin, CreatesThePodOfASandbox) {
  OfflineCluster cluster({.config = yaml("plugins: {sandbox: {}}")});
  cluster.apply_yaml(os::read_file(example("sandbox/hello")));
  cluster.settle();
  EXPECT_EQ(cluster.list("/api/v1/namespaces/default/pods").size(), 1);
  EXPECT_THAT(cluster.errors(), IsEmpty());
}

// Each step is a request of the plugin or, with `other`, a merge patch by the test. `gives` is a part of the
// object afterwards, and `code` is that of the error.
constexpr std::string_view apply_steps = R"(
kind: ConfigMap
steps:
  - {object: {metadata: {uid: gone}}, code: 409}
  - {object: {metadata: {labels: {a: a, b: b}}, data: {a: a, b: b, c: c}}, withoutForce: true}
  - {object: {metadata: {labels: {a: a, b: b}}, data: {a: a, b: b, c: c}}, unchanged: true}
  - {object: {metadata: {uid: another}}, code: 422}
  - {verb: patch, object: {metadata: {uid: another}}, code: 422}
  - {object: {metadata: {resourceVersion: '1'}}, code: 409}
  - {other: {metadata: {labels: {theirs: x}}, data: {b: theirs, c: theirs}}}
  - {object: {data: {b: b}}, withoutForce: true, code: 409}
  - object: {data: {b: b}}
    gives: {metadata: {labels: {a: null, b: null, theirs: x}}, data: {a: null, b: b, c: theirs}}
  - {object: {data: {b: again}}, withoutForce: true, gives: {data: {b: again}}}
  - {object: {}, gives: {data: {b: null, c: theirs}}}
  - {verb: patch, object: {data: {c: patched}}}
  - {object: {data: {c: applied}}, withoutForce: true, code: 409}
  - {other: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}]}}}
  - {object: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: b, uid: b, controller: true}]}}, code: 422}
---
kind: Secret
steps:
  - {object: {stringData: {a: a, b: b}}, gives: {stringData: null, data: {a: YQ==, b: Yg==}}}
  - {object: {stringData: {a: a, b: b}}, unchanged: true}
  - {object: {stringData: {a: c}}, gives: {data: {a: Yw==, b: Yg==}}}
---
kind: Deployment
steps:
  - object: {spec: {selector: &labels {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [
      {name: a, image: a, args: [x], env: [{name: A}, {name: B}, {name: C}], livenessProbe: {tcpSocket: {port: 1}},
       ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]},
      {name: b, image: b}]}}}}
    gives: {metadata: {generation: 1}}
  - {other: {spec: {replicas: 5}}}
  - object: {spec: {selector: *labels, template: {metadata: {labels: {a: a}}, spec: {containers: [
      {name: a, image: a, env: [{name: D}, {name: C}, {name: A}], ports: [{containerPort: 53, protocol: UDP}]}]}}}}
    withoutForce: true
    gives: {metadata: {generation: 3}, spec: {replicas: 5, template: {spec: {containers: [
      {name: a, args: null, livenessProbe: null, env: [{name: D}, {name: C}, {name: A}], ports: [{protocol: UDP}]}]}}}}
---
kind: Gadget
steps:
  - {verb: create, object: {spec: {sise: 1}}, strict: true, code: 400}
  - {object: {spec: {sise: 1}}, code: 500}
  - {object: {spec: {sise: 1}}, strict: true, code: 500}
  - {object: {spec: {size: 2, parts: [{id: 1, note: x}, {id: 2}]}}}
  - {verb: patch, object: {spec: {sise: 1}}, strict: true, code: 422}
  - {verb: patch, object: {spec: {sise: 1}}, gives: {spec: {sise: null}}}
  - {other: {spec: {parts: [{id: 1, note: x}, {id: 2}, {id: 3}]}}}
  - {object: {spec: {parts: [{id: 1}]}}, gives: {spec: {size: 1, parts: [{id: 1, note: null}, {id: 3}]}}}
  - {object: {spec: {size: 9}, status: {a: 1, b: 2}}, status: true, gives: {spec: {size: 1}, status: {a: 1, b: 2}}}
  - {object: {status: {a: 1}}, status: true, gives: {spec: {parts: [{id: 1}, {id: 3}]}, status: {a: 1, b: null}}}
  - {verb: patch, object: {metadata: {uid: another}, status: {a: 2}}, status: true, gives: {status: {a: 2}}}
---
kind: Service
steps:
  - {object: {spec: {ports: [{port: 80}]}}, code: 403}
)";

// `settle_until` returns when its argument is true, which with no cluster is after one `settle`.
void run_apply_steps(auto& cluster, const std::string& ns, const auto& settle_until) {
  const std::map<std::string_view, std::string> groups{{"Deployment", "apps/v1"},
                                                       {"Gadget", "test.davit.dev/v1"}};
  const std::string sender = concat("/apis/test.davit.dev/v1/namespaces/", ns, "/gadgets/sender");
  for (const Json& scenario : yaml_documents(apply_steps)) {
    const std::string_view kind = scenario["kind"].as_string();
    const std::string version = groups.contains(kind) ? groups.at(kind) : "v1";
    const std::string path = concat(version == "v1" ? "/api/" : "/apis/", version, "/namespaces/", ns, "/",
                                    lower_case(kind), "s/target");
    const Json identity{
        {"apiVersion", version}, {"kind", kind}, {"metadata", {{"namespace", ns}, {"name", "target"}}}};
    for (Json step : scenario["steps"].items()) {
      SCOPED_TRACE(concat(kind, " ", step.dump()));
      if (step.contains("other")) {
        cluster.patch(path, step["other"]);
        continue;
      }
      const Json before = cluster.get(path);
      step.set("verb", step["verb"].as_string("apply"))
          .set("object", apply_merge_patch(step["object"], identity));
      const Json sent = cluster.apply_yaml(gadget_with("send: " + quote(step.dump()), "sender"), ns).at(0);
      settle_until([&] {
        return cluster.get(sender)["status"]["observedGeneration"] == sent["metadata"]["generation"];
      });
      EXPECT_EQ(cluster.get(sender)["status"]["code"], step["code"].as_int());
      if (step.contains("gives")) {
        EXPECT_THAT(cluster.get(path), includes(step["gives"]));
      }
      if (step["unchanged"].as_bool()) {
        EXPECT_EQ(cluster.get(path), before);
      }
    }
  }
}

TEST_F(NoCluster, AnswersAppliesAndStrictWrites) {
  run_apply_steps(cluster, "default", [&](const auto& done) {
    cluster.settle();
    must(satisfies(done(), true));
  });
}

TEST_F(PlanTest, ARealApiServerAnswersAppliesAndStrictWritesAsAnOfflineClusterDoes) {
  const Host host(cluster, {.config = scoped_config("gadget: {}")});
  cluster.wait_for_crd("gadgets.test.davit.dev");
  run_apply_steps(cluster, ns, [](const auto& done) { must(eventually(done)); });
}

}  // namespace
}  // namespace davit::test
