#include "sandbox/router/route.hpp"

#include "sandbox/core/idle.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/pod_failure.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>

#include <vector>

namespace sandbox::router {
namespace {

// An owner reference can name the UID of an object in another namespace, so the namespace is compared too.
bool is_current_pod_of(const Json& sandbox, const Json& pod) {
  return controller_of(pod)["uid"] == sandbox["metadata"]["uid"] &&
         pod["metadata"]["namespace"] == sandbox["metadata"]["namespace"] && !davit::is_deleting(pod);
}

Availability availability_with(const Json& sandbox, const Json& pod) {
  // Such a Pod has the node's address, at which a client could reach every port of the node.
  if (pod["spec"]["hostNetwork"].as_bool()) return Availability::Unavailable;
  const Json& phase = pod["status"]["phase"];
  if (phase == "Succeeded" || (phase == "Failed" && !pod_failure_policy(sandbox).value))
    return Availability::Unavailable;
  return is_pod_ready(pod) ? Availability::Ready : Availability::Starting;
}

}  // namespace

Route route_of(const Json& sandbox, std::span<const Json> pods) {
  Route route{.sandbox_uid = std::string(sandbox["metadata"]["uid"].as_string()),
              .generation = sandbox["metadata"]["generation"].as_int()};
  if (sandbox.is_null() || davit::is_deleting(sandbox) || is_unclaimed(sandbox) || has_expired(sandbox))
    return route;

  const IdleState idle = idle_state_of(sandbox);
  if (is_suspended(sandbox) && !idle.suspended_at) return route;
  route.idle = idle;
  if (idle.suspended_at) {
    route.availability = Availability::Asleep;
    return route;
  }

  std::vector<const Json*> current;
  for (const Json& pod : pods) {
    if (is_current_pod_of(sandbox, pod)) current.push_back(&pod);
  }
  if (current.empty()) route.availability = Availability::Starting;
  // If there are several Pods, nothing shows which of them is the Sandbox's own.
  if (current.size() != 1) return route;

  const Json& pod = *current.front();
  route.availability = availability_with(sandbox, pod);
  route.pod_name = davit::name_of(pod);
  if (route.availability == Availability::Ready) {
    route.backend = {.pod_uid = std::string(pod["metadata"]["uid"].as_string()),
                     .ip = std::string(pod["status"]["podIPs"].item(0)["ip"].as_string())};
  }
  return route;
}

bool is_same_destination(const Route& a, const Route& b) {
  return a.availability == b.availability && a.sandbox_uid == b.sandbox_uid && a.generation == b.generation &&
         a.backend == b.backend;
}

}  // namespace sandbox::router
