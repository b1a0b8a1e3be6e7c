#include "pvcscaling/webhook/injection.hpp"

#include <davit/names.hpp>
#include <davit/pod.hpp>

#include <algorithm>

namespace pvcscaling {
namespace {

using davit::concat;

bool any_container(const Json& pod, const std::function<bool(const Json&)>& predicate) {
  return std::ranges::any_of(pod["spec"]["containers"].items(), predicate) ||
         std::ranges::any_of(pod["spec"]["initContainers"].items(), predicate);
}

bool any_item(const Json& pod, std::string_view list, const std::function<bool(const Json&)>& predicate) {
  return any_container(
      pod, [&](const Json& container) { return std::ranges::any_of(container[list].items(), predicate); });
}

// Returns the sidecar's resources. It gets a CPU or memory limit only if every other container has one. In
// that case a container with no limit would change the Pod's QoS class, or make a ResourceQuota reject the
// Pod.
Json default_resources(const Json& pod) {
  struct Amounts {
    std::string_view name, request, limit;
  };
  Json requirements;
  for (const Amounts& amounts : {Amounts{"cpu", "5m", "50m"}, Amounts{"memory", "16Mi", "64Mi"}}) {
    const bool limited = !any_container(
        pod, [&](const Json& container) { return !container["resources"]["limits"].contains(amounts.name); });
    requirements.edit("requests").set(amounts.name, limited ? amounts.limit : amounts.request);
    if (limited) requirements.edit("limits").set(amounts.name, amounts.limit);
  }
  return requirements;
}

Json readiness_probe() {
  return {{"httpGet", {{"path", "/disk"}, {"port", sidecar_port}, {"scheme", "HTTP"}}},
          {"initialDelaySeconds", 1},
          {"timeoutSeconds", 10},
          {"periodSeconds", 10},
          {"successThreshold", 1},
          {"failureThreshold", 3}};
}

Json sidecar_container(const Json& pod, const Json& inspector, const std::vector<PvcMount>& mounts) {
  const Json& options = inspector["spec"]["sidecar"];
  const std::string_view image = davit::trim(autoscaler_annotation(pod, "sidecar-image"));
  std::vector<std::string_view> pvcs;
  Json sidecar{
      {"name", sidecar_name},
      {"image", image.empty() ? inspector["spec"]["sidecarImage"] : Json(image)},
      {"imagePullPolicy", "IfNotPresent"},
      {"ports", Json::array({{{"containerPort", sidecar_port}, {"protocol", "TCP"}}})},
      {"resources", options["resources"].is_object() ? options["resources"] : default_resources(pod)},
      {"securityContext", options["securityContext"].is_object()
                              ? options["securityContext"]
                              : davit::restricted_security_context(pod, 65532)}};
  for (const PvcMount& mount : mounts) {
    pvcs.emplace_back(mount.pvc);
    sidecar.edit("volumeMounts")
        .push({{"name", mount.volume}, {"mountPath", concat("/mnt/", mount.pvc)}, {"readOnly", true}});
  }
  // Never add another flag: the image may be that of pvc-autoscaler-operator.
  sidecar.set("command", Json::array({"/manager", "healthcheck", "--pvcs", davit::join(pvcs, ",")}));
  if (options["readinessProbe"].as_bool()) sidecar.set("readinessProbe", readiness_probe());
  return sidecar;
}

}  // namespace

bool has_sidecar(const Json& pod) {
  return !davit::find_container(pod, sidecar_name).is_null();
}

std::vector<PvcMount> pvc_mounts(const Json& pod, const std::function<bool(std::string_view)>& is_block) {
  std::vector<PvcMount> mounts;
  std::vector<std::string_view> devices;
  for (const Json& volume : pod["spec"]["volumes"].items()) {
    const std::string_view pvc = volume["persistentVolumeClaim"]["claimName"].as_string();
    // An invalid PVC name could make the mount path leave /mnt, or be expanded as $(VAR) in the command.
    if (!davit::is_dns_subdomain(pvc)) continue;
    if (any_item(pod, "volumeDevices",
                 [&](const Json& device) { return device["name"] == volume["name"]; })) {
      devices.push_back(pvc);
    } else if (std::ranges::count(mounts, pvc, &PvcMount::pvc) == 0 && !is_block(pvc)) {
      mounts.push_back({std::string(volume["name"].as_string()), std::string(pvc)});
    }
    if (mounts.size() > max_pvcs_per_pod)
      return mounts;  // Stop early, because `why_not_injectable` already rejects this many mounts.
  }
  std::erase_if(mounts, [&](const PvcMount& mount) { return std::ranges::count(devices, mount.pvc) > 0; });
  return mounts;
}

std::string_view why_not_injectable(const Json& pod, const std::vector<PvcMount>& mounts) {
  if (mounts.empty()) return "it has no persistentVolumeClaim volume with a filesystem";
  static_assert(max_pvcs_per_pod == 256);
  if (mounts.size() > max_pvcs_per_pod) return "it has more than 256 persistentVolumeClaim volumes";
  if (pod["spec"]["os"]["name"] == "windows" ||
      pod["spec"]["nodeSelector"]["kubernetes.io/os"] == "windows") {
    return "it runs on Windows";
  }
  return davit::declares_port(pod, sidecar_port) ? "it already uses TCP port 1251" : "";
}

bool is_native(const Json& pod, const Json& inspector) {
  const std::string_view mode = inspector["spec"]["sidecar"]["mode"].as_string("Auto");
  const Json& restart = pod["spec"]["restartPolicy"];
  return mode == "Native" || (mode == "Auto" && (restart == "Never" || restart == "OnFailure"));
}

void inject(Json& pod, const Json& inspector, const std::vector<PvcMount>& mounts) {
  Json sidecar = sidecar_container(pod, inspector, mounts);
  if (is_native(pod, inspector)) {
    sidecar.set("restartPolicy", "Always");
    Json::Array& init_containers = pod.edit("spec").edit("initContainers").edit_items();
    init_containers.insert(init_containers.begin(), std::move(sidecar));
  } else {
    pod.edit("spec").edit("containers").push(std::move(sidecar));
  }
}

}  // namespace pvcscaling
