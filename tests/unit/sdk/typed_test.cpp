// Tests generated structs as values: what is sent, what is refused, and what an edit keeps.

#include "support/random.hpp"

#include <davit/k8s/networking_v1.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using k8s::Container;

TEST(Typed, SendsWhatWasSetEvenIfItIsZeroAndNothingElse) {
  EXPECT_EQ(to_json(k8s::NetworkPolicy{}), yaml("{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}"));
  EXPECT_EQ(to_json(Container{.args = {}, .image = "", .stdin_ = false}), yaml("{image: '', stdin: false}"));
  EXPECT_EQ(to_json(k8s::NetworkPolicyPeer{.namespaceSelector = {}}), yaml("namespaceSelector: {}"));

  Container container;
  EXPECT_FALSE(container.securityContext);
  container.securityContext.runAsUser = 0;
  container.name += "a";
  EXPECT_TRUE(container.securityContext);
  EXPECT_EQ(to_json(container), yaml("{name: a, securityContext: {runAsUser: 0}}"));
  container.securityContext = unset;
  container.name = unset;
  container.livenessProbe = container.args.empty() ? unset : k8s::Probe{};
  EXPECT_EQ(container, Container{});
}

TEST(Typed, AnUnsetMemberReadsAsZeroAndStaysUnsetWhenItIsCopied) {
  const Value<std::int64_t> wide;
  const Container empty;
  const k8s::ContainerPort port{.containerPort = wide, .hostIP = empty.image, .name = empty.imagePullPolicy};
  EXPECT_EQ(to_json(port), Json::object());
  EXPECT_EQ(port.containerPort + 1, 1);
  EXPECT_EQ(port.containerPort.value_or(7), 7);
  EXPECT_EQ(empty.image.value_or("a"), "a");
  EXPECT_FALSE(Container{.tty = false}.tty);
  EXPECT_FALSE(IntOrString(wide).has_value());
  EXPECT_FALSE(Value<Quantity>(empty.image).has_value());
}

TEST(Typed, LeavesOutAnUnsetItemWhoseNullTheApiServerWouldTakeForAZero) {
  const k8s::NetworkPolicyIngressRule rule{.ports = {{.port = 1}}};
  EXPECT_EQ(to_json(k8s::NetworkPolicySpec{.egress = unset, .ingress = {unset, rule}}),
            yaml("ingress: [{ports: [{port: 1}]}]"));
  EXPECT_EQ(to_json(k8s::ResourceQuotaSpec{.hard = {{"memory", Value<Quantity>()}}}), Json::object());
}

TEST(Typed, AMemberBecomesJsonAndTextOfItsOwnType) {
  const Container container{.imagePullPolicy = "Never",
                            .ports = {{.containerPort = 1}},
                            .resources = {.limits = {{"cpu", "0.5"}}},
                            .tty = true};
  const Json json{{"a", container.tty}, {"b", container.stdin_}, {"c", container.resources.limits.at("cpu")}};
  EXPECT_EQ(json, yaml("{a: true, b: null, c: 500m}"));
  EXPECT_EQ(concat(container.ports[0].containerPort, " ", container.resources.limits.at("cpu"),
                   " " + container.imagePullPolicy),
            "1 500m Never");
}

TEST(Typed, RefusesANumberThatDoesNotFitInsteadOfWrappingIt) {
  EXPECT_EQ(refusal([] { static_cast<void>(k8s::ContainerPort{.containerPort = 1LL << 32U}); }),
            "4294967296 is out of range");
}

TEST(Typed, HoldsQuantitiesBytesTimesAndEnumValuesThatItsSchemaLacks) {
  const k8s::ResourceRequirements resources{.limits = {{"cpu", "0.5"}, {"pods", 3}}};
  EXPECT_EQ(to_json(resources), yaml("limits: {cpu: 500m, pods: '3'}"));
  EXPECT_TRUE(resources.limits.at("cpu") < resources.limits.at("pods") &&
              resources.limits.at("pods") == Quantity(3));
  EXPECT_EQ(from_json<k8s::Secret>(yaml("data: {a: /wA=}")).data.at("a"), std::string("\xFF\0", 2));
  EXPECT_EQ(to_json(from_json<Value<Time>>("2026-01-01t01:00:00.5+01:00")), "2026-01-01T00:00:00.500000Z");

  const auto newer = from_json<Container>(yaml("imagePullPolicy: Sometimes"));
  EXPECT_NE(newer.imagePullPolicy, EnumValue("Never"));
  EXPECT_EQ(to_json(newer), yaml("imagePullPolicy: Sometimes"));
}

TEST(Typed, NamesAFieldThatDoesNotFitAndNeverQuotesIt) {
  for (const auto& [text, message] : std::vector<std::pair<const char*, const char*>>{
           {"ports: [{}, {containerPort: hunter2}]", "ports[1].containerPort: must be an integer of 32 bits"},
           {"ports: [{containerPort: 4294967296}]", "ports[0].containerPort: must be an integer of 32 bits"},
           {"ports: [{containerPort: 1.5}]", "ports[0].containerPort: must be an integer of 32 bits"},
           {"resources: {limits: {cpu: hunter2}}", "resources.limits.cpu: must be a quantity"},
           {"args: hunter2", "args: must be a list"},
           {"securityContext: [hunter2]", "securityContext: must be a mapping"},
           {"[]", "the value: must be a mapping"}}) {
    EXPECT_EQ(refusal([json = yaml(text)] { from_json<Container>(json); }), message);
  }
  EXPECT_EQ(refusal([] { from_json<k8s::Secret>(yaml("data: {key: hunter2}")); }),
            "data.key: must be base64");
  EXPECT_EQ(*from_json<k8s::ContainerPort>(Json{{"containerPort", 80.0}}).containerPort, 80);
}

TEST(Typed, AnEditKeepsTheFieldsThatTheTypeDoesNotKnowAndTheSpellingOfTheRest) {
  Json container = yaml(R"({newer: 1, args: [], tty: true, resources: {limits: {cpu: '0.5'}},
      env: [{name: a, value: x, newer: a}, {name: b, newer: b}, {name: c, newer: c}], ports: [{containerPort: 1, newer: p}]})");
  edit_as<Container>(container, [](Container& typed) {
    typed.tty = unset;
    typed.env = {{.name = "new"}, typed.env[2], {.name = "a", .value = "edited"}};
    typed.ports[0].containerPort = 2;
  });
  EXPECT_EQ(container, yaml(R"({newer: 1, args: [], resources: {limits: {cpu: '0.5'}},
      env: [{name: new}, {name: c, newer: c}, {name: a, value: edited, newer: a}], ports: [{containerPort: 2, newer: p}]})"));
}

TEST(Typed, AnEditFollowsAnItemThatIsRenamedOrSharesItsNameAndWritesAnEmptiedList) {
  Json container = yaml(R"({args: [a], env: [{name: a, value: x, newer: 1}],
      volumeMounts: [{name: v, mountPath: /a, newer: a}, {name: v, mountPath: /b, newer: b}]})");
  edit_as<Container>(container, [](Container& typed) {
    typed.args.clear();
    typed.env[0].name = "b";
    typed.volumeMounts.erase(typed.volumeMounts.begin());
    typed.volumeMounts[0].readOnly = true;
  });
  EXPECT_EQ(container, yaml(R"({args: [], env: [{name: b, value: x, newer: 1}],
      volumeMounts: [{name: v, mountPath: /b, newer: b, readOnly: true}]})"));
}

TEST(Typed, AnyJsonIsRefusedOrReadToAValueThatAnEditReaches) {
  Random random;
  const Json valid = yaml(R"({name: a, args: [x], env: [{name: a, valueFrom: {fieldRef: {}}}], tty: false,
      resources: {limits: {cpu: 1}}, livenessProbe: {httpGet: {port: 1}}, ports: [{protocol: TCP}]})");
  std::vector<Json> readable;
  for (int i = 0; i < 1000; ++i) {
    Json object = valid;
    for (const Json::Member& member : valid.members()) {
      if (random.below(4) == 0) object.set(member.key, random.below(2) == 0 ? Json() : random.json(2));
    }
    try {
      from_json<Container>(object);
      readable.push_back(object);
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::HasSubstr(": must be ")) << object.dump();
    }
  }
  ASSERT_GT(readable.size(), 100U);
  for (Json object : readable) {
    const auto wanted = from_json<Container>(readable[random.below(readable.size())]);
    edit_as<Container>(object, [&](Container& typed) { typed = wanted; });
    ASSERT_EQ(to_json(from_json<Container>(object)), to_json(wanted));
  }
}

}  // namespace
}  // namespace davit::test
