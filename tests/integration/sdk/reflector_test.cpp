// Tests the reflector example, whose children are in other namespaces.

#include "operator_test.hpp"
#include "support/paths.hpp"

namespace davit::test {
namespace {

class Reflector : public OperatorTest {
 protected:
  Reflector() {
    for (const std::string& target : {first, second}) invite(target, ns);
    start({{"reflector", {{"path", build_path("sdk/examples/reflector.so")}}}},
          {.config = {{"cluster", {{"namespaces", Json::array({first, second})}}}}});
  }

  void invite(const std::string& target, const Json& from) {
    cluster.patch("/api/v1/namespaces/" + target,
                  {{"metadata", {{"labels", {{"example.com/reflect-from", from}}}}}});
  }

  void reflect(const Json& targets, std::string_view value = "YQ==") {
    Json secret = yaml("{apiVersion: v1, kind: Secret, metadata: {name: tls}}");
    if (!targets.is_null()) annotate(secret, "example.com/reflect-to", targets.as_string());
    cluster.apply(secret.set("data", {{"key", value}}), ns);
  }

  Json copy_in(const std::string& target) {
    return cluster.get(concat("/api/v1/namespaces/", target, "/secrets/tls"));
  }

  testing::AssertionResult copies_become(const Json& in_first, const Json& in_second) {
    return eventually(
        [&] { return Json::array({copy_in(first)["data"]["key"], copy_in(second)["data"]["key"]}); },
        Json::array({in_first, in_second}));
  }

  const std::string first = cluster.fresh_namespace();
  const std::string second = cluster.fresh_namespace();
  const std::string source = path("v1", "secrets/tls");
};

TEST_F(Reflector, CopiesFollowTheSourceAndGoWhenTheyAreNoLongerWanted) {
  const std::string both = concat(first, ", missing, a/b,,", second);
  reflect(both);
  ASSERT_TRUE(copies_become("YQ==", "YQ=="));
  reflect(both, "/wA=");
  EXPECT_TRUE(copies_become("/wA=", "/wA="));
  cluster.remove(concat("/api/v1/namespaces/", first, "/secrets/tls"));
  invite(second, nullptr);
  EXPECT_TRUE(copies_become("/wA=", nullptr));

  reflect(nullptr);
  EXPECT_TRUE(copies_become(nullptr, nullptr));
  EXPECT_TRUE(eventually([&] { return cluster.get(source)["metadata"]["finalizers"]; }, Json()));
}

TEST_F(Reflector, ASourceThatIsDeletedWhileTheHostIsDownTakesItsCopiesAndNoOtherSecret) {
  const Json theirs =
      cluster.apply_yaml("{apiVersion: v1, kind: Secret, metadata: {name: tls}, data: {key: Yg==}}", first)
          .front();
  reflect(concat(first, ",", second));
  ASSERT_TRUE(copies_become("Yg==", "YQ=="));
  EXPECT_TRUE(eventually([&] { return host->log(); },
                         testing::HasSubstr(concat("Secret ", first, "/tls already exists"))));

  // The copy that fails does not keep the other from being taken back.
  reflect(first);
  ASSERT_TRUE(copies_become("Yg==", nullptr));
  // A copy that has failed may exist all the same, so the finalizer stays.
  reconcile_again(source, 2);
  EXPECT_TRUE(has_finalizer(cluster.get(source), "davit/reflector"));
  reflect(concat(first, ",", second));
  ASSERT_TRUE(copies_become("Yg==", "YQ=="));

  host->stop();
  cluster.remove(source);
  host->start();
  EXPECT_TRUE(eventually([&] { return cluster.get(source); }, Json()));
  EXPECT_EQ(copy_in(second), Json());
  EXPECT_EQ(copy_in(first), theirs);
}

}  // namespace
}  // namespace davit::test
