// Tests older and newer hosts that share a CRD. Here a newer host is one that knows more status fields.

#include "fixture.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::HasSubstr;

class Crds : public HostTest {
 protected:
  [[nodiscard]] HostOptions knowing(std::string_view fields) const {
    Json definition = crd(kind_, plural_);
    const Json status{{"type", "object"}, {"properties", yaml(fields)}};
    definition.edit("spec")
        .edit("versions")
        .edit_items()
        .at(0)
        .edit("schema")
        .set("openAPIV3Schema", {{"type", "object"}, {"properties", {{"status", status}}}});
    return careless({{"mistake", "need-a-new-crd"}, {"crd", definition.dump()}});
  }
  [[nodiscard]] HostOptions older() const { return knowing("{a: {type: string}}"); }
  [[nodiscard]] HostOptions newer() const { return knowing("{a: {type: string}, b: {type: string}}"); }

  [[nodiscard]] std::string name() const { return plural_ + ".test.example"; }
  [[nodiscard]] std::string path() const {
    return "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + name();
  }
  std::size_t field_count() {
    const Json schema = cluster.get(path())["spec"]["versions"].item(0)["schema"]["openAPIV3Schema"];
    return schema["properties"]["status"]["properties"].size();
  }
  void create_objects(int count) {
    cluster.wait_for_crd(name());
    for (int i = 0; i < count; ++i)
      cluster.apply(
          {{"apiVersion", "test.example/v1"}, {"kind", kind_}, {"metadata", {{"name", concat("o", i)}}}}, ns);
  }
  std::ptrdiff_t objects_with(std::string_view field) {
    return std::ranges::count_if(cluster.list(concat("/apis/test.example/v1/namespaces/", ns, "/", plural_)),
                                 [&](const Json& object) { return object["status"].contains(field); });
  }

 private:
  const std::string kind_ = "Thing" + ns.substr(ns.find('-') + 1);
  const std::string plural_ = lower_case(kind_) + "s";
};

TEST_F(Crds, NewCodeWaitsUntilItsCrdIsServed) {
  {
    const Host host(cluster, older());
    create_objects(10);
    ASSERT_TRUE(eventually([&] { return objects_with("a"); }, 10));
  }
  const Host host(cluster, newer());
  EXPECT_TRUE(eventually([&] { return objects_with("b"); }, 10));
  EXPECT_LT(host.log().find("updated a CRD"), host.log().find("controller started"));
}

TEST_F(Crds, AnUpdateThatIsRefusedBlocksTheControllerAndShowsInStatus) {
  ASSERT_TRUE(logs(Host(cluster, older()), "controller started"));
  const Host host(cluster, knowing("{a: {type: string}, b: {type: text}}"));
  EXPECT_TRUE(eventually([&] { return run_davit({"status", "--config", host.config_file()}).out; },
                         testing::AllOf(HasSubstr("the update of the CRD " + name()),
                                        HasSubstr("Unsupported value: \"text\""))));
  EXPECT_THAT(host.log(), testing::Not(HasSubstr("controller started")));
}

TEST_F(Crds, TheNewestHostRepairsItsCrdAndAnOlderOneNeverDowngradesIt) {
  const Host newest(cluster, newer());
  ASSERT_TRUE(logs(newest, "controller started"));
  const Json generation = cluster.get(path())["metadata"]["generation"];
  const Host latecomer(cluster, older());
  ASSERT_TRUE(logs(latecomer, "controller started"));
  EXPECT_EQ(cluster.get(path())["metadata"]["generation"], generation);
  EXPECT_THAT(latecomer.fetch("/status").body, HasSubstr("a newer host"));

  cluster.patch(
      path(),
      yaml("[{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/status/properties/b}]"));
  EXPECT_TRUE(eventually([&] { return field_count(); }, 2));
  EXPECT_TRUE(logs(newest, "repaired a CRD"));

  const Json uid = cluster.get(path())["metadata"]["uid"];
  cluster.remove(path());
  EXPECT_TRUE(eventually([&] { return cluster.get(path())["metadata"]["uid"]; },
                         testing::AllOf(testing::Ne(uid), testing::Ne(Json()))));
  EXPECT_EQ(field_count(), 2);
  EXPECT_THAT(latecomer.log(), testing::Not(testing::ContainsRegex("(created|updated|repaired) a CRD")));
}

TEST_F(Crds, AnEditThatWasMadeWhileNoHostRanIsRepaired) {
  ASSERT_TRUE(logs(Host(cluster, newer()), "controller started"));
  cluster.patch(path(), yaml("[{op: replace, path: /spec/versions/0/served, value: false}]"));
  const Host host(cluster, newer());
  ASSERT_TRUE(logs(host, "controller started"));
  EXPECT_EQ(cluster.get(path())["spec"]["versions"].item(0)["served"], true);
}

}  // namespace
}  // namespace davit::test
