// Runs the plugin in a real host on a real API server, with only the RBAC permissions that it declares.

#include <davit/testing.hpp>

namespace davit::test {
namespace {

class Greetings : public testing::Test {
 protected:
  void greet(std::string_view who) {
    cluster.apply({{"apiVersion", "@name@.example.com/v1"},
                   {"kind", "Greeting"},
                   {"metadata", {{"name", "hello"}}},
                   {"spec", {{"who", who}}}},
                  ns);
  }

  void SetUp() override { cluster.wait_for_crd("greetings.@name@.example.com"); }

  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
  const Json plugin = yaml("config: {salutation: Hi}");
  // The host is scoped to this namespace, so it does not see what other tests leave behind.
  const Host host{
      cluster,
      {.config = {{"cluster", {{"namespaces", Json::array({ns})}}}, {"plugins", {{"@name@", plugin}}}}}};

  const std::string greeting = concat("/apis/@name@.example.com/v1/namespaces/", ns, "/greetings/hello");
  const std::string map = concat("/api/v1/namespaces/", ns, "/configmaps/hello");
};

TEST_F(Greetings, FollowTheirSpecWithOneWriteForEachChange) {
  greet("world");
  ASSERT_TRUE(eventually([&] { return cluster.get(greeting)["status"]["message"]; }, "Hi, world!"));
  EXPECT_EQ(cluster.get(map)["data"]["message"], "Hi, world!");

  greet(R"("you")");
  ASSERT_TRUE(eventually([&] { return cluster.get(map)["data"]["message"]; }, R"(Hi, "you"!)"));
  EXPECT_TRUE(eventually([&] { return host.writes_to("configmaps"); }, 2));
}

TEST_F(Greetings, GetADeletedConfigMapBack) {
  greet("world");
  ASSERT_TRUE(eventually([&] { return cluster.get(map).is_object(); }));
  cluster.remove(map);
  EXPECT_TRUE(eventually([&] { return cluster.get(map); }, includes(yaml("data: {message: 'Hi, world!'}"))));
}

TEST_F(Greetings, LeaveAnothersConfigMapAlone) {
  cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: hello}}", ns);
  greet("world");
  ASSERT_TRUE(eventually([&] { return host.log(); }, testing::HasSubstr("is not this Greeting's")));
  EXPECT_TRUE(cluster.get(map)["data"].is_null());
}

}  // namespace
}  // namespace davit::test
