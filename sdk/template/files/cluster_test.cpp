// Runs the plugin in a real host on a real API server, with only the RBAC permissions that it declares.

#include <davit/testing.hpp>

namespace davit::test {
namespace {

constexpr std::string_view crd = "greetings.@name@.example.com";
constexpr std::string_view hello =
    "{apiVersion: @name@.example.com/v1, kind: Greeting, metadata: {name: hello}, spec: {who: world}}";

TEST(OnACluster, AGreetingGetsItsConfigMap) {
  ControlPlane& cluster = ControlPlane::shared();
  const std::string ns = cluster.fresh_namespace();
  // The host is scoped to this namespace, so it does not see what other tests leave behind.
  const Host host(cluster,
                  {.config = yaml(concat("{plugins: {'@name@': {}}, cluster: {namespaces: [", ns, "]}}"))});
  cluster.wait_for_crd(crd);

  cluster.apply_yaml(hello, ns);
  EXPECT_TRUE(eventually([&] { return cluster.get(concat("/api/v1/namespaces/", ns, "/configmaps/hello")); },
                         includes(yaml("data: {message: 'Hello, world!'}"))));
}

// The sweep runs this scenario again for each fault, such as a crash or a lost reply, at each of its
// requests.
TEST(OnACluster, AGreetingSurvivesEveryFault) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), [](Trial& trial) {
    trial.start_host({.config = yaml("plugins: {'@name@': {}}")});
    trial.cluster().wait_for_crd(crd);
    trial.apply_yaml(hello);
    trial.settle("the Greeting has its message", [&] {
      return trial.get("@name@.example.com/v1", "greetings/hello")["status"]["message"] == "Hello, world!";
    });
  }));
}

}  // namespace
}  // namespace davit::test
