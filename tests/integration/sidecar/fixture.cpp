#include "fixture.hpp"

#include "net/client.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>

namespace davit::test {

void SidecarTest::start(std::string_view changes, const Json& server) {
  const Json config{{"cluster", {{"namespaces", Json::array({ns, other_ns})}}},
                    {"leaderElection", {{"enabled", false}}},
                    {"admission", admission_on(port)},
                    {"plugins", yaml(R"(
    sidecar:
      rights: [{apiGroups: [storage.example.com], resources: ['*'], verbs: [list, watch, create]}]
      config:
        templates:
          logs:
            sidecars: [{name: tail, image: tail}]
            volumes: [{name: logs, emptyDir: {}}]
            env: [{name: LOGS, value: /logs}]
            volumeMounts: [{name: logs, mountPath: /logs}]
          metrics:
            sidecars: [{name: export, image: export}])")}};
  host.reset();
  host.emplace(cluster,
               HostOptions{.config = apply_merge_patch(config, yaml(changes)), .ns = ns, .cluster = server});
  must(eventually(
      [&] { return admitted(pod("sidecar.davit.dev/templates: logs"))["spec"].contains("initContainers"); }));
}

std::string SidecarTest::path(std::string_view resource, std::string_view name,
                              std::string_view space) const {
  std::string_view group = "/apis/atomix.io/v2beta1";
  if (resource == "pods" || resource == "events" || resource == "configmaps") group = "/api/v1";
  if (resource == "agents" || resource == "proxies") group = "/apis/sidecar.atomix.io/v2beta1";
  if (resource == "maps") group = "/apis/primitives.atomix.io/v2beta1";
  if (resource.ends_with("protocols")) group = "/apis/storage.example.com/v1";
  return concat(group, "/namespaces/", space.empty() ? ns : space, "/", resource, name.empty() ? "" : "/",
                name);
}

Json SidecarTest::pod(std::string_view annotations, std::string_view changes) {
  Json made = yaml(
      "{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app}]}}");
  made.edit("metadata").set("annotations", yaml(annotations));
  return apply_merge_patch(made, yaml(changes));
}

Json SidecarTest::admitted(const Json& manifest, std::string_view space) {
  return cluster.create(path("pods", {}, space) + "?dryRun=All", manifest);
}

std::string SidecarTest::ca_certs() {
  const Json configuration =
      cluster.get("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + host->name());
  return decode_base64(configuration["webhooks"].item(0)["clientConfig"]["caBundle"].as_string());
}

Json SidecarTest::review(std::string_view target, const Json& object, std::string_view space) {
  const Json request{{"apiVersion", "admission.k8s.io/v1"},
                     {"kind", "AdmissionReview"},
                     {"request",
                      {{"uid", "u"},
                       {"operation", "CREATE"},
                       {"namespace", space.empty() ? ns : space},
                       {"object", object}}}};
  const std::string body = request.dump();
  net::Client client(net::parse_url(concat("https://127.0.0.1:", port)), {.tls = {.ca_certs = ca_certs()}});
  const net::Response reply = client.send({.method = "POST",
                                           .target = std::string(target),
                                           .headers = {{"Content-Type", "application/json"}},
                                           .body = body},
                                          {});
  Json response = Json::parse(reply.body)["response"];
  if (response.contains("patch"))
    response.set("patch", Json::parse(decode_base64(response["patch"].as_string())));
  return response;
}

void SidecarTest::add_plugin(std::string_view name, std::string_view spec) {
  cluster.wait_for_crd("storageplugins.atomix.io");
  cluster.apply({{"apiVersion", "atomix.io/v2beta1"},
                 {"kind", "StoragePlugin"},
                 {"metadata", {{"name", name}}},
                 {"spec", yaml(spec)}});
}

}  // namespace davit::test
