// Tests the host's caches, writes and Events against a real API server.

#include "api/discovery.hpp"
#include "cache/informer_factory.hpp"
#include "client/object_client.hpp"
#include "events/event_recorder.hpp"
#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/text.hpp>

#include <atomic>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Verb = client::Operation::Verb;

class Caches : public HostTest {
 protected:
  cache::Store& watch(cache::WatchSpec spec) {
    spec.ns = spec.kind == "Namespace" ? "" : ns;
    cache::Informer& informer = *informers.emplace_back(registry.acquire(spec));
    EXPECT_TRUE(informer.wait_until_synced(os::CancelScope().within(default_patience)));
    return informer.store();
  }

  json::ObjectPtr perform(std::string_view kind, client::Operation operation) {
    operation.ns = ns;
    return objects.perform(*discovery.resolve(kind == "Gadget" ? "test.example/v1" : "v1", kind, {}),
                           operation, {});
  }
  json::ObjectPtr create(std::string_view kind, std::string_view text) {
    return perform(kind, {.verb = Verb::Create, .body = yaml(text).dump()});
  }
  void patch(std::string_view kind, std::string name, std::string_view text) {
    perform(kind, {.verb = Verb::MergePatch, .name = std::move(name), .body = yaml(text).dump()});
  }

  static std::vector<std::string> names(const cache::Store& store) {
    std::vector<std::string> all;
    for (const json::ObjectPtr& object : store.list("")) all.emplace_back(object->name());
    return all;
  }

  FaultyHttpProxy proxy{cluster};
  api::Client client{{.server = proxy.url()}};
  api::Discovery discovery{client};
  cache::InformerFactory registry{
      client, discovery, {.backoff = {.first = 10ms, .longest = 100ms}, .poll = 50ms}};
  client::ObjectClient objects{client, discovery, registry};
  std::vector<std::shared_ptr<cache::Informer>> informers;
};

TEST_F(Caches, ShowOurWritesWhileTheWatchLagsAndItsEventsStillArrive) {
  const cache::Store& all = watch({"v1", "ConfigMap"});
  const cache::Store& picked =
      watch({.api_version = "v1", .kind = "ConfigMap", .labels = "picked", .metadata_only = true});
  std::atomic<int> events = 0;
  std::atomic<bool> came_back = false;
  const auto subscription = informers.front()->subscribe([&](const cache::Change&) {
    if (all.get({ns, "a"})) came_back = true;
    ++events;
  });
  proxy.hold_watches(true);

  create("ConfigMap", "{metadata: {name: a}, data: {k: v}}");
  perform("ConfigMap",
          {.verb = Verb::Create, .body = R"({"metadata":{"name":"imagined"}})", .dry_run = true});
  perform("ConfigMap", {.verb = Verb::Delete, .name = "a", .dry_run = true});
  EXPECT_THAT(names(all), ElementsAre("a"));
  EXPECT_THAT(names(picked), IsEmpty());
  patch("ConfigMap", "a", "metadata: {labels: {picked: ''}}");
  EXPECT_THAT(Json::parse(picked.get({ns, "a"})->text()), includes(yaml("{kind: ConfigMap, data: null}")));
  patch("ConfigMap", "a", "metadata: {labels: null}");
  EXPECT_THAT(names(picked), IsEmpty());
  perform("ConfigMap", {.verb = Verb::Delete, .name = "a"});
  EXPECT_THAT(names(all), IsEmpty());
  EXPECT_EQ(events, 0);

  proxy.hold_watches(false);
  EXPECT_TRUE(eventually([&] { return events.load(); }, 4));
  EXPECT_FALSE(came_back);
}

TEST_F(Caches, DistinguishATerminatingObjectFromOneThatIsGone) {
  const cache::Store& config_maps = watch({"v1", "ConfigMap"});
  const cache::Store& pods = watch({"v1", "Pod"});
  const cache::Store& namespaces =
      watch({.api_version = "v1", .kind = "Namespace", .fields = "metadata.name=" + ns});
  proxy.hold_watches(true);

  create("ConfigMap", "metadata: {name: held, finalizers: [test.example/hold]}");
  perform("ConfigMap", {.verb = Verb::Delete, .name = "held"});
  EXPECT_NE(config_maps.get({ns, "held"})->field(json::Object::Field::DeletionTimestamp), "");
  patch("ConfigMap", "held", "metadata: {finalizers: null}");
  EXPECT_THAT(names(config_maps), IsEmpty());

  create("Pod", "{metadata: {name: graceful}, spec: {nodeName: a, containers: [{name: a, image: a}]}}");
  create("Pod", "{metadata: {name: unscheduled}, spec: {containers: [{name: a, image: a}]}}");
  for (const std::string name : {"graceful", "unscheduled"})
    perform("Pod", {.verb = Verb::Delete, .name = name});
  EXPECT_THAT(names(pods), ElementsAre("graceful"));

  perform("Namespace", {.verb = Verb::Delete, .name = ns});
  EXPECT_THAT(names(namespaces), ElementsAre(ns));
}

TEST_F(Caches, ADeleteWithAnOldUidKeepsANewObjectOfTheSameName) {
  const cache::Store& store = watch({"v1", "ConfigMap"});
  const std::string old_uid(create("ConfigMap", "metadata: {name: a}")->uid());
  cluster.remove(maps("a"));
  const Json successor = create_map("a");
  try {
    perform("ConfigMap", {.verb = Verb::Delete, .name = "a", .uid = old_uid});
    ADD_FAILURE() << "the delete succeeded";
  } catch (const Error& error) {
    EXPECT_TRUE(error.is_conflict()) << error.what();
  }
  EXPECT_EQ(cluster.get(maps("a")), successor);
  EXPECT_TRUE(eventually(
      [&] { return store.get({ns, "a"}) && successor["metadata"]["uid"] == store.get({ns, "a"})->uid(); }));
}

TEST_F(Caches, DropAnObjectThatSomeoneRelabelsOutOfTheSelector) {
  create_map("a", yaml("metadata: {labels: {picked: ''}}"));
  const cache::Store& store = watch({.api_version = "v1", .kind = "ConfigMap", .labels = "picked"});
  EXPECT_THAT(names(store), ElementsAre("a"));
  cluster.patch(maps("a"), yaml("metadata: {labels: null}"));
  EXPECT_TRUE(eventually([&] { return names(store); }, IsEmpty()));
}

TEST_F(Caches, FollowACrdThatIsDeletedAndReinstalledAndWriteValuesBackUnchanged) {
  const std::string definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";
  cluster.apply(crd("Gadget", "gadgets"));
  const cache::Store& store = watch({"test.example/v1", "Gadget"});
  const Json spec = Json::parse(R"({"big":9007199254740993,"tenth":0.1,"text":"a\u0000b"})");
  const Json gadget =
      yaml("{apiVersion: test.example/v1, kind: Gadget, metadata: {name: ghost}}").set("spec", spec);
  cluster.create(concat("/apis/test.example/v1/namespaces/", ns, "/gadgets"), gadget);
  ASSERT_TRUE(eventually([&] { return names(store); }, ElementsAre("ghost")));
  const std::string edited = Json::parse(store.get({ns, "ghost"})->text()).set("more", 1).dump();
  EXPECT_EQ(
      Json::parse(perform("Gadget", {.verb = Verb::Update, .name = "ghost", .body = edited})->text())["spec"],
      spec);

  const auto resource = discovery.resolve("test.example/v1", "Gadget", {});
  cluster.remove(definitions + "gadgets.test.example");
  EXPECT_TRUE(eventually([&] { return names(store); }, IsEmpty()));
  EXPECT_TRUE(eventually([&] {
    try {
      objects.perform(*resource, {.ns = ns, .name = "ghost"}, {});
    } catch (const Error& error) {
      return error.code() == Code::NoSuchKind;
    }
    return false;
  }));

  cluster.apply(crd("Gadget", "gizmos"));
  cluster.apply(yaml("{apiVersion: test.example/v1, kind: Gadget, metadata: {name: new}}"), ns);
  EXPECT_TRUE(eventually([&] { return names(store); }, ElementsAre("new")));
}

TEST_F(Caches, AThousandIdenticalEventsOnAClusterScopedObjectAreOneInDefault) {
  events::EventRecorder recorder(client, {});
  const Json object{{"apiVersion", "v1"}, {"kind", "Node"}, {"name", ns}, {"uid", "u"}};
  for (int i = 0; i < 1000; ++i) recorder.record({object, "test", false, "Same", "again"});
  ASSERT_TRUE(recorder.flush(os::CancelScope().within(default_patience)));
  EXPECT_EQ(proxy.requests().size(), 25U);
  EXPECT_THAT(cluster.list("/api/v1/events?fieldSelector=involvedObject.name=" + ns),
              ElementsAre(includes(yaml("{metadata: {namespace: default}, count: 25}"))));
}

}  // namespace
}  // namespace davit::test
