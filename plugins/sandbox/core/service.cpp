#include "sandbox/core/service.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace sandbox {
namespace {

std::vector<const Json*> declared_ports(const Json& pod_spec) {
  std::vector<const Json*> ports;
  const auto add = [&](const Json& container) {
    for (const Json& port : container["ports"].items()) ports.push_back(&port);
  };
  std::ranges::for_each(pod_spec["containers"].items(), add);
  for (const Json& container : pod_spec["initContainers"].items()) {
    if (container["restartPolicy"] == "Always") add(container);
  }
  return ports;
}

Json selector(const Json& sandbox) {
  return {{labels::tracking, tracking_value(sandbox)}};
}

// Fields that other clients add to a port, such as `appProtocol`, do not count as a difference.
bool same_port(const Json& a, const Json& b) {
  return a["name"] == b["name"] && a["port"] == b["port"] && a["protocol"] == b["protocol"] &&
         a["targetPort"] == b["targetPort"];
}

}  // namespace

Json service_ports(const Json& pod_spec) {
  std::map<std::pair<std::int64_t, std::string_view>, std::string> names;
  std::set<std::string> taken;
  for (const Json* port : declared_ports(pod_spec)) {
    const std::string_view protocol = (*port)["protocol"].as_string();
    std::string& name = names[{(*port)["containerPort"].as_int(), protocol.empty() ? "TCP" : protocol}];
    const std::string_view declared = (*port)["name"].as_string();
    if (name.empty() && !declared.empty() && taken.emplace(declared).second) name = declared;
  }

  Json ports = Json::array();
  for (auto& [port, name] : names) {
    const auto& [number, protocol] = port;
    const std::string stem = davit::concat("p-", number, "-", davit::lower_case(protocol));
    for (int attempt = 1; name.empty(); ++attempt) {
      std::string candidate = attempt == 1 ? stem : davit::concat(stem, "-", attempt);
      if (taken.insert(candidate).second) name = std::move(candidate);
    }
    ports.push({{"name", name}, {"port", number}, {"protocol", protocol}, {"targetPort", number}});
  }
  return ports;
}

Json desired_service(const Json& sandbox) {
  Json service = new_child(sandbox, davit::kinds::service.name, sandbox["metadata"]["name"].as_string());
  service.set("spec", repaired_service_spec({{"clusterIP", "None"}}, sandbox));
  return service;
}

Json repaired_service_spec(Json spec, const Json& sandbox) {
  spec.set("selector", selector(sandbox));
  if (sandbox["spec"]["service"].as_bool()) {
    Json ports = service_ports(sandbox["spec"]["podTemplate"]["spec"]);
    if (!std::ranges::equal(ports.items(), spec["ports"].items(), same_port))
      spec.set("ports", std::move(ports));
  }
  return spec;
}

}  // namespace sandbox
