#include "integration/sandbox/fixture.hpp"

#include "os/file.hpp"

#include <davit/patch.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace davit::test {
namespace {

constexpr std::string_view sandbox_crd = "sandboxes.agents.x-k8s.io";

Json pod_spec() {
  return yaml("{schedulerName: none, containers: [{name: main, image: 'busybox:1.36'}]}");
}

HostOptions prepare(ControlPlane& cluster) {
  install_upstream_crds(cluster);
  return {.config = yaml("plugins: {sandbox: {config: {clusterDomain: corp.test}}}")};
}

std::string_view api_of(std::string_view resource) {
  if (resource == "sandboxes") return "/apis/agents.x-k8s.io/v1beta1";
  if (resource.starts_with("sandbox")) return "/apis/extensions.agents.x-k8s.io/v1beta1";
  return resource == "networkpolicies" ? "/apis/networking.k8s.io/v1" : "/api/v1";
}

}  // namespace

void install_upstream_crds(ControlPlane& cluster) {
  const char* upstream = std::getenv("UPSTREAM_CRDS");
  if (!upstream || !*upstream) return;
  for (const auto& file : std::filesystem::directory_iterator(upstream)) {
    if (file.path().extension() != ".yaml") continue;
    Json crd = yaml(os::read_file(file.path()));
    crd.edit("spec").erase("conversion");
    cluster.apply(crd);
  }
  // Without these CRDs the host would install its own, and the tests would not cover agent-sandbox's.
  cluster.wait_for_crd(sandbox_crd);
}

Host& sandbox_host() {
  ControlPlane& cluster = ControlPlane::shared();
  static Host host(cluster, prepare(cluster));
  cluster.wait_for_crd(sandbox_crd);
  return host;
}

std::string SandboxNamespace::path(std::string_view resource, std::string_view name) const {
  return concat(api_of(resource), "/namespaces/", ns, "/", resource, name.empty() ? "" : "/", name);
}

Json SandboxNamespace::create(std::string_view name, std::string_view spec, std::string_view metadata) const {
  return cluster.create(path("sandboxes"),
                        {{"apiVersion", "agents.x-k8s.io/v1beta1"},
                         {"kind", "Sandbox"},
                         {"metadata", yaml(metadata).set("name", name)},
                         {"spec", apply_merge_patch({{"podTemplate", {{"spec", pod_spec()}}}}, yaml(spec))}});
}

Json SandboxNamespace::create_ready(std::string_view name, std::string_view spec,
                                    std::string_view metadata) const {
  create(name, spec, metadata);
  run_pod(name);
  must(reports(name, "Ready=True/DependenciesReady"));
  must(becomes("sandboxes", name, {{"metadata", {{"annotations", {{pod_name_annotation, name}}}}}}));
  return sandbox(name);
}

void SandboxNamespace::edit(std::string_view name, std::string_view spec) const {
  cluster.patch(path("sandboxes", name), {{"spec", yaml(spec)}});
}

void SandboxNamespace::set_annotations(std::string_view resource, std::string_view name,
                                       const Json& changes) const {
  cluster.patch(path(resource, name), {{"metadata", {{"annotations", changes}}}});
}

Json SandboxNamespace::create_pod(std::string_view name, Json metadata) const {
  return cluster.create(path("pods"), {{"metadata", metadata.set("name", name)}, {"spec", pod_spec()}});
}

Json SandboxNamespace::other_controller() const {
  return controlled_by(cluster.create(path("configmaps"), yaml("metadata: {generateName: other-}")));
}

Json SandboxNamespace::await(std::string_view resource, std::string_view name) const {
  Json object;
  must(eventually([&] { return !(object = cluster.get(path(resource, name))).is_null(); })
       << "\nthere is no " << path(resource, name));
  return object;
}

testing::AssertionResult SandboxNamespace::becomes(std::string_view resource, std::string_view name,
                                                   const Json& part) const {
  const auto read = [&] {
    Json object = cluster.get(path(resource, name));
    if (object.is_object()) object.edit("metadata").erase("managedFields");
    return object;
  };
  return eventually(read, includes(part));
}

testing::AssertionResult SandboxNamespace::disappears(std::string_view resource,
                                                      std::string_view name) const {
  return becomes(resource, name, nullptr);
}

testing::AssertionResult SandboxNamespace::reports(std::string_view name, std::string_view expected,
                                                   std::chrono::milliseconds timeout) const {
  const std::string_view type = expected.substr(0, expected.find('='));
  const auto check = [&] {
    const Json object = sandbox(name);
    const Json& generation = object["metadata"]["generation"];
    if (summary(object, type) == expected && condition(object, type)["observedGeneration"] == generation) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "expected " << expected << " for generation " << generation.dump()
                                       << ", found " << object["status"].dump();
  };
  return retry(check, timeout);
}

void SandboxNamespace::run_pod(std::string_view name, std::string_view ip) const {
  await("pods", name);
  cluster.create(path("pods", concat(name, "/binding")),
                 {{"metadata", {{"name", name}}}, {"target", {{"name", "node-1"}}}});
  set_pod_status(name, concat("{phase: Running, podIP: '", ip, "', podIPs: [{ip: '", ip, "'}], conditions: ",
                              "[{type: PodScheduled, status: 'True'}, {type: Ready, status: 'True'}]}"));
}

void SandboxNamespace::set_pod_status(std::string_view name, std::string_view status) const {
  cluster.patch(path("pods", concat(name, "/status")), {{"status", yaml(status)}});
}

void SandboxNamespace::finish_pod(std::string_view name) const {
  cluster.remove(path("pods", name), {{"gracePeriodSeconds", 0}});
}

std::vector<Audited> SandboxNamespace::writes(std::string_view kind) const {
  std::vector<Audited> requests = host.requests();
  std::erase_if(requests, [&](const Audited& request) {
    const bool wanted = kind.empty() || kind == concat(request.verb, " ", request.resource);
    return request.ns != ns || !request.is_write() || !wanted;
  });
  return requests;
}

testing::AssertionResult SandboxNamespace::makes_no_writes() const {
  // A write appears in the audit log only after its effect is visible. So writes that are already in flight
  // are excluded by the time at which they were received.
  const Time since = now();
  const auto later_writes = [&] {
    std::vector<Audited> requests = writes();
    std::erase_if(requests, [&](const Audited& request) { return request.received < since; });
    return requests;
  };
  return consistently(later_writes, testing::IsEmpty(), settling_time);
}

void SandboxTest::TearDown() {
  EXPECT_TRUE(host.process().running());
  for (const Audited& request : host.requests()) {
    if (request.ns == ns) {
      EXPECT_NE(request.code, 403) << "the RBAC permissions in `davit manifests` do not cover " << request;
    }
  }
  if (!HasFailure()) return;
  for (const Audited& write : writes()) std::cerr << write << '\n';
  const std::string log = host.log();
  for (const std::string_view line : split(log, '\n')) {
    if (line.find(ns) != std::string_view::npos || !host.process().running()) std::cerr << line << '\n';
  }
}

std::string summary(const Json& sandbox, std::string_view type) {
  const Json found = condition(sandbox, type);
  if (found.is_null()) return concat("no ", type);
  return concat(type, "=", found["status"].as_string(), "/", found["reason"].as_string());
}

std::string uid(const Json& object) {
  return std::string(object["metadata"]["uid"].as_string());
}

std::string version(const Json& object) {
  return std::string(object["metadata"]["resourceVersion"].as_string());
}

Json controlled_by(const Json& owner) {
  return Json::array({Json{{"apiVersion", owner["apiVersion"]},
                           {"kind", owner["kind"]},
                           {"name", owner["metadata"]["name"]},
                           {"uid", uid(owner)},
                           {"controller", true},
                           {"blockOwnerDeletion", true}}});
}

std::string pvc_template(std::string_view name) {
  return concat("volumeClaimTemplates: [{metadata: {name: ", name,
                ", labels: {kind: disk}, annotations: {note: kept}},",
                " spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}}]");
}

}  // namespace davit::test
