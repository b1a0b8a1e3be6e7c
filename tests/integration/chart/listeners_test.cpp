// Tests what the chart renders for the router, and for the listeners of other plugins.

#include "fixture.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;

Json named(const Objects& objects, std::string_view kind, std::string_view name) {
  const auto found = std::ranges::find_if(objects, [&](const Json& object) {
    return object["kind"] == kind && object["metadata"]["name"] == name;
  });
  return found == objects.end() ? Json() : *found;
}

Json settings_in(const Objects& objects, std::string_view host, std::string_view plugin) {
  return yaml(
      named(objects, "ConfigMap", host)["data"]["config.yaml"].as_string())["plugins"][plugin]["config"];
}

TEST_F(Chart, TheRouterGetsAGroupAServiceAndThePoliciesThatItNeeds) {
  const Objects rendered = render(R"(
      networkPolicy: {enabled: true}
      plugins: {sandbox: {config: {extensions: true}}, router: {enabled: true, config: {auth: none}}})");
  const Json pod = named(rendered, "Deployment", "blue-router")["spec"]["template"];
  EXPECT_THAT(pod["spec"],
              includes(yaml("containers: [{ports: [{}, {}, {name: router, containerPort: 8888}]}]")));
  EXPECT_THAT(named(rendered, "NetworkPolicy", "blue-router")["spec"],
              includes(yaml("ingress: [{ports: [{}, {}, {port: router}]}]")));
  EXPECT_FALSE(named(rendered, "ValidatingAdmissionPolicyBinding", "blue-router").is_null());

  const Json service = named(rendered, "Service", "sandbox-router-svc")["spec"];
  EXPECT_EQ(service["ports"], yaml("[{name: router, port: 8080, targetPort: router}]"));
  const Json templates = settings_in(rendered, "blue", "sandbox")["templates"];
  EXPECT_EQ(templates["routerNamespace"], "ops");
  const Json main_labels = named(rendered, "Deployment", "blue")["spec"]["template"]["metadata"]["labels"];
  for (const Json& selector : {service["selector"], templates["routerLabels"]}) {
    EXPECT_THAT(pod["metadata"]["labels"], includes(selector));
    EXPECT_THAT(main_labels, testing::Not(includes(selector)));
  }
}

TEST_F(Chart, TheRoutersDefaultsYieldToValuesAndItsSecretsAreMounted) {
  const Objects rendered = render(R"(
      plugins:
        sandbox: {config: {extensions: true, templates: {routerLabels: {app: mine}}}}
        router: {enabled: true, group: "", secret: key, certSecret: cert, config: {auth: scopedToken, listen: ":81"}})");
  EXPECT_EQ(settings_in(rendered, "blue", "sandbox")["templates"]["routerLabels"], yaml("app: mine"));
  EXPECT_THAT(
      settings_in(rendered, "blue", "router"),
      includes(yaml("{secretFile: /etc/davit-secrets/router/secret, certDir: /etc/davit-certs/router}")));
  EXPECT_THAT(named(rendered, "Deployment", "blue")["spec"]["template"]["spec"], includes(yaml(R"(
      volumes: [{}, {}, {name: secret-router, secret: {secretName: key}}, {name: cert-router, secret: {secretName: cert}}]
      containers:
        - ports: [{}, {}, {containerPort: 81}]
          volumeMounts: [{}, {}, {mountPath: /etc/davit-secrets/router}, {mountPath: /etc/davit-certs/router}])")));
  EXPECT_TRUE(first_of(rendered, "ValidatingAdmissionPolicy").is_null())
      << "it would stop the sandbox plugin";
}

TEST_F(Chart, ThePrintedListenerOfAPluginFromAnotherImageGetsAService) {
  const auto values_for = [&](std::string_view address) {
    const std::string config = directory.write(
        "own.yaml",
        concat("{version: 1, plugins: {router: {config: {auth: none, listen: '", address, "'}}}}"));
    EXPECT_THAT(run_davit({"plugins", "router", "--config", config}).out,
                HasSubstr(concat("Listeners:\n  router  ", address, "  HTTP\n")));
    return run_davit(
               {"manifests", "--only", "values", "--config", config, "--plugin", "router", "--image", "mine"})
        .out;
  };
  EXPECT_EQ(named(render(values_for(":8090")), "Service", "blue-router-svc")["spec"]["ports"],
            yaml("[{name: router, port: 8090, targetPort: router}]"));
  EXPECT_THAT(values_for("[::1]:8090"), HasSubstr("listeners: []"));
}

}  // namespace
}  // namespace davit::test
