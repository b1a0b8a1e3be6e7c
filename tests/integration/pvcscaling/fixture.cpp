#include "fixture.hpp"

#include <davit/patch.hpp>
#include <davit/quantity.hpp>

#include <algorithm>

namespace davit::test {

std::string annotation_key(std::string_view name) {
  return concat("pvc-autoscaler-operator.kubernetes.io/", name);
}

Json annotations(std::string_view text) {
  const Json given = yaml(text);
  Json full = Json::object();
  for (const auto& [name, value] : given.members()) full.set(annotation_key(name), value);
  return full;
}

void ScalingTest::start(const Json& server) {
  cluster.apply(yaml(concat("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ", ns,
                            "}, provisioner: test.example, allowVolumeExpansion: true}")));
  host.reset();
  host.emplace(cluster, HostOptions{.config = {{"cluster", {{"namespaces", Json::array({ns, other_ns})}}},
                                               {"leaderElection", {{"enabled", false}}},
                                               {"admission", admission_on(free_port())},
                                               {"plugins", {{"pvcscaling", Json::object()}}}},
                                    .ns = ns,
                                    .cluster = server});
  ASSERT_TRUE(eventually([&] { return host->log(); }, testing::HasSubstr("controller started")));
  ASSERT_TRUE(eventually([&] {
    cluster.create(path("pods") + "?dryRun=All", pod("probe", {}));
    return host->metric("controller_runtime_webhook_requests_total").value_or(0) > 0;
  }));
}

std::string ScalingTest::path(std::string_view resource, std::string_view name) const {
  std::string_view object_ns = ns;
  if (name.starts_with(other_ns + "/")) {
    object_ns = other_ns;
    name.remove_prefix(other_ns.size() + 1);
  }
  return concat(resource == "poddiskinspectors" ? "/apis/autoscaler.allthatjazzleo/v1alpha1" : "/api/v1",
                "/namespaces/", object_ns, "/", resource, name.empty() ? "" : "/", name);
}

void ScalingTest::apply_inspector(std::string_view name, std::string_view scaling, std::string_view spec) {
  Json object = yaml(
      "{sidecarImage: image, pollInterval: 1s, pvcScaling: {usedSpacePercentage: 80, increaseQuantity: "
      "20%}}");
  object = apply_merge_patch(apply_merge_patch(object, {{"pvcScaling", yaml(scaling)}}), yaml(spec));
  const bool elsewhere = name.starts_with(other_ns + "/");
  cluster.apply({{"apiVersion", "autoscaler.allthatjazzleo/v1alpha1"},
                 {"kind", "PodDiskInspector"},
                 {"metadata", {{"name", name.substr(name.find('/') + 1)}}},
                 {"spec", object}},
                elsewhere ? other_ns : ns);
}

void ScalingTest::create_pvc(std::string_view name, std::string_view pvc_annotations, std::string_view size,
                             std::string_view changes) {
  const Json object{{"metadata", {{"name", name}, {"annotations", annotations(pvc_annotations)}}},
                    {"spec", yaml(concat("{accessModes: [ReadWriteMany], storageClassName: ", ns,
                                         ", resources: {requests: {storage: ", size, "}}}"))}};
  cluster.create(path("persistentvolumeclaims"), apply_merge_patch(object, yaml(changes)));
  set_pvc_status(name, concat("{phase: Bound, capacity: {storage: ", size, "}}"));
}

Json ScalingTest::pod(std::string_view name, const std::vector<std::string>& pvcs,
                      std::string_view more_annotations, std::string_view spec) const {
  const Json opted_in =
      annotations(concat("{enabled: 'true', operator-name: main, operator-namespace: ", ns, "}"));
  Json base = yaml("containers: [{name: app, image: app}]");
  for (const std::string& one : pvcs) {
    base.edit("volumes").push(
        {{"name", concat("v", base["volumes"].size())}, {"persistentVolumeClaim", {{"claimName", one}}}});
  }
  return {{"metadata",
           {{"name", name}, {"annotations", apply_merge_patch(opted_in, annotations(more_annotations))}}},
          {"spec", apply_merge_patch(base, yaml(spec))}};
}

void ScalingTest::run_pod(const Json& manifest, std::string_view ip) {
  cluster.create(path("pods"), manifest);
  cluster.patch(path("pods", concat(manifest["metadata"]["name"].as_string(), "/status")),
                {{"status", {{"phase", "Running"}, {"podIP", ip}, {"podIPs", Json::array({{{"ip", ip}}})}}}});
}

void ScalingTest::run_pod_with_full_pvcs(const std::map<std::string, std::string>& annotations_by_pvc) {
  std::vector<std::string> names;
  for (const auto& [name, own] : annotations_by_pvc) {
    create_pvc(name, own.empty() ? "{}" : own);
    fake_sidecar.set_usage(name, 90);
    names.push_back(name);
  }
  run_pod(pod("app", names), fake_sidecar.ip());
}

void ScalingTest::force_three_polls(std::string_view inspector) {
  // A fourth poll gives the audit log time to record the writes of the third.
  for (int i = 0; i < 4; ++i) {
    const Json patched = cluster.patch(path("poddiskinspectors", inspector),
                                       {{"spec", {{"sidecarImage", concat("image-", i)}}}});
    must(eventually([&] { return status(inspector)["observedGeneration"]; },
                    patched["metadata"]["generation"]));
  }
}

void ScalingTest::set_pvc_status(std::string_view name, std::string_view status) {
  cluster.patch(path("persistentvolumeclaims", concat(name, "/status")), {{"status", yaml(status)}});
}

Json ScalingTest::status(std::string_view inspector) const {
  return cluster.get(path("poddiskinspectors", inspector))["status"];
}

Json ScalingTest::volume(std::string_view pvc, std::string_view inspector) const {
  const Json all = status(inspector)["volumes"];
  for (const Json& entry : all.items()) {
    if (entry["claim"] == concat(ns, "/", pvc)) return entry;
  }
  return {};
}

std::string ScalingTest::message_of(std::string_view pvc) const {
  return std::string(volume(pvc)["message"].as_string());
}

Json ScalingTest::request_of(std::string_view pvc) const {
  return cluster.get(path("persistentvolumeclaims", pvc))["spec"]["resources"]["requests"]["storage"];
}

testing::AssertionResult ScalingTest::reaches(std::string_view pvc, std::string_view state,
                                              std::string_view inspector) const {
  return eventually([&] { return volume(pvc, inspector); }, includes({{"state", state}}));
}

testing::AssertionResult ScalingTest::grows_to(std::string_view pvc, std::string_view size) const {
  const auto request = [&] { return Quantity::from_json(request_of(pvc)).as_int(); };
  return eventually(request, Quantity::parse(size).as_int());
}

std::size_t ScalingTest::writes_to(std::string_view pvc) const {
  return static_cast<std::size_t>(std::ranges::count_if(host->requests(), [&](const Audited& request) {
    return request.is_write() && request.resource == "persistentvolumeclaims" && request.name == pvc &&
           request.code == 200;
  }));
}

std::int64_t ScalingTest::event_count(std::string_view name, std::string_view reason) const {
  std::int64_t count = 0;
  for (const Json& event : cluster.list(
           concat(path("events"), "?fieldSelector=involvedObject.name=", name, ",reason=", reason))) {
    count += event["count"].as_int();
  }
  return count;
}

testing::AssertionResult ScalingTest::has_events(std::string_view name, std::string_view reason,
                                                 std::int64_t times) const {
  return eventually([&] { return event_count(name, reason); }, times)
         << " (" << reason << " on " << name << ")";
}

}  // namespace davit::test
