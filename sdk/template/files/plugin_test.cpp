// Runs the plugin with no cluster. Each test takes milliseconds.

#include <davit/testing.hpp>

namespace davit::test {
namespace {

class Greetings : public testing::Test {
 protected:
  void greet(std::string_view who) {
    Json object = yaml("{apiVersion: @name@.example.com/v1, kind: Greeting, metadata: {name: hello}}");
    cluster.apply(object.set("spec", {{"who", who}}));
    cluster.settle();
  }

  OfflineCluster cluster{{.config = yaml("plugins: {'@name@': {config: {salutation: Hi}}}")}};
  const std::string greeting = "/apis/@name@.example.com/v1/namespaces/default/greetings/hello";
  const std::string map = "/api/v1/namespaces/default/configmaps/hello";
};

TEST_F(Greetings, FollowTheirSpecWithOneWriteForEachChange) {
  greet("world");
  EXPECT_EQ(cluster.get(greeting)["status"]["message"], "Hi, world!");
  greet(R"("you")");
  EXPECT_EQ(cluster.get(map)["data"]["message"], R"(Hi, "you"!)");
  EXPECT_EQ(cluster.writes_to("configmaps"), 2);
}

TEST_F(Greetings, GetADeletedConfigMapBack) {
  greet("world");
  cluster.remove(map);
  cluster.settle();
  EXPECT_THAT(cluster.get(map), includes(yaml("data: {message: 'Hi, world!'}")));
}

TEST_F(Greetings, LeaveAnothersConfigMapAlone) {
  cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: hello}}");
  greet("world");
  EXPECT_THAT(cluster.errors(), testing::ElementsAre(testing::HasSubstr("this Greeting")));
  EXPECT_TRUE(cluster.get(map)["data"].is_null());
}

}  // namespace
}  // namespace davit::test
