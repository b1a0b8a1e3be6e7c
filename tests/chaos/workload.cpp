#include "workload.hpp"

#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>
#include <davit/pod.hpp>
#include <davit/quantity.hpp>

#include <algorithm>
#include <array>

namespace davit::test {
namespace {

struct Served {
  std::string_view plural;
  std::string_view api_version;
  std::string_view kind;
};

constexpr auto kinds = std::to_array<Served>({
    {"agents", "sidecar.atomix.io/v2beta1", "Agent"},
    {"greetings", "extensions.kuberik.io/v1", "Greeting"},
    {"jobs", "batch/v1", "Job"},
    {"maps", "primitives.atomix.io/v2beta1", "Map"},
    {"persistentvolumeclaims", "v1", "PersistentVolumeClaim"},
    {"plays", "core.kuberik.io/v1alpha1", "Play"},
    {"pods", "v1", "Pod"},
    {"primitives", "atomix.io/v2beta1", "Primitive"},
    {"proxies", "sidecar.atomix.io/v2beta1", "Proxy"},
    {"sandboxclaims", "extensions.agents.x-k8s.io/v1beta1", "SandboxClaim"},
    {"sandboxes", "agents.x-k8s.io/v1beta1", "Sandbox"},
    {"sandboxwarmpools", "extensions.agents.x-k8s.io/v1beta1", "SandboxWarmPool"},
    {"stores", "atomix.io/v2beta1", "Store"},
    {"toyprotocols", "storage.example.com/v1", "ToyProtocol"},
});

// Every disk stays 90% full and the cooldown outlasts the run, so each PVC must grow by 20% exactly once.
constexpr std::int64_t grown = 120 * gi;
constexpr std::string_view container = "containers: [{name: app, image: app}]";
constexpr std::string_view node_secret = "/api/v1/namespaces/kube-system/secrets/chaos";

const Served& served(std::string_view resource) {
  return *std::ranges::find(kinds, resource, &Served::plural);
}

std::string path(std::string_view resource, std::string_view name = {}) {
  const std::string_view api_version = served(resource).api_version;
  return concat(api_version == "v1" ? "/api/" : "/apis/", api_version, "/namespaces/default/", resource,
                name.empty() ? "" : "/", name);
}

std::string name_of(const Json& object) {
  return std::string(object["metadata"]["name"].as_string());
}

std::string title_of(std::string_view what, const Json& object) {
  return concat(what, " ", name_of(object), " ", object["status"].dump());
}

const Json& owner_of(const Json& object) {
  return object["metadata"]["ownerReferences"].item(0);
}

bool holds(const Json& object, std::string_view type) {
  return condition(object, type)["status"] == "True";
}

bool has_container(const Json& pod, std::string_view name) {
  return !find_container(pod, name).is_null();
}

std::int64_t request_of(const Json& claim) {
  return Quantity::from_json(claim["spec"]["resources"]["requests"]["storage"]).as_int();
}

bool has_outlived_its_owner(ControlPlane& cluster, const Json& object) {
  const Json& owner = owner_of(object);
  const auto* const kind = std::ranges::find(kinds, owner["kind"].as_string(), &Served::kind);
  return kind != kinds.end() &&
         cluster.get(path(kind->plural, owner["name"].as_string()))["metadata"]["uid"] != owner["uid"];
}

void remove_by_uid(ControlPlane& cluster, const Served& kind, const Json& object) {
  cluster.remove(path(kind.plural, name_of(object)),
                 {{"preconditions", {{"uid", object["metadata"]["uid"]}}}});
}

std::string example(std::string_view name) {
  return os::read_file(source_path(concat("examples/", name)));
}

}  // namespace

Workload::Workload(ControlPlane& cluster, const Machine& machine, std::uint64_t seed)
    : cluster_(cluster), machine_(machine), random_(seed) {}

void Workload::prepare() {
  for (const auto* const name :
       {"sandbox/pool.yaml", "sidecar/atomix-protocol.yaml", "operator/greeter.yaml"})
    cluster_.apply_yaml(example(name));
  cluster_.apply_yaml(R"(
{apiVersion: v1, kind: Node, metadata: {name: chaos, labels: {kubernetes.io/hostname: chaos}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: test.example, allowVolumeExpansion: true}
---
apiVersion: autoscaler.allthatjazzleo/v1alpha1
kind: PodDiskInspector
metadata: {name: main}
spec: {sidecarImage: image, pollInterval: 1s, pvcScaling: {usedSpacePercentage: 80, increaseQuantity: 20%, cooldown: 24h}}
---
{apiVersion: atomix.io/v2beta1, kind: Store, metadata: {name: db}, spec: {protocol: {apiVersion: storage.example.com/v1, kind: ToyProtocol}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: maps}
rules: [{apiGroups: [primitives.atomix.io], resources: [Map], verbs: [read, write]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: maps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: maps}
subjects: [{kind: ServiceAccount, name: default}])");
  cluster_.wait_for_crd("greetings.extensions.kuberik.io");
  cluster_.wait_for_crd("maps.primitives.atomix.io");
  cluster_.patch(path("toyprotocols", "db/status"), yaml(R"(status: {revision: 1,
    replicas: [{id: a, host: db, port: 1, ready: true}], partitions: [{id: 1, replicas: [a], ready: true}]})"));
  change_node();
}

Json::Array Workload::list(std::string_view resource) const {
  return cluster_.list(path(resource));
}

std::string Workload::pick(std::string_view prefix, std::size_t among) {
  return concat(prefix, "-", random_.below(among));
}

void Workload::create(std::string_view resource, std::string_view name, std::string_view rest) {
  const Json head{{"apiVersion", served(resource).api_version},
                  {"kind", served(resource).kind},
                  {"metadata", {{"name", name}}}};
  cluster_.apply(apply_merge_patch(head, yaml(rest)));
}

bool Workload::remove(std::string_view resource, std::string_view name) {
  if (cluster_.get(path(resource, name)).is_null()) return false;
  cluster_.remove(path(resource, name));
  return true;
}

// There are few names, so objects are often recreated just after they were deleted.
void Workload::change_something() {
  constexpr std::array changes{&Workload::change_sandbox, &Workload::change_claim,
                               &Workload::change_claim,   &Workload::change_volume,
                               &Workload::change_atomix,  &Workload::change_greeting,
                               &Workload::change_node};
  (this->*changes[random_.below(changes.size())])();
}

void Workload::change_sandbox() {
  const std::string name = pick("box", 6);
  const std::size_t choice = random_.below(5);
  if (choice == 0 && remove("sandboxes", name)) return;
  if (choice == 1 && remove("pods", name)) return;
  create("sandboxes", name,
         concat("spec: {operatingMode: ", choice == 2 ? "Suspended" : "Running", ", podTemplate: {spec: {",
                container, "}}}"));
}

void Workload::change_claim() {
  const std::string name = pick("claim", 8);
  if (random_.below(4) == 0) {
    cluster_.patch(path("sandboxwarmpools", "shell"), {{"spec", {{"replicas", random_.below(5)}}}});
  } else if (!remove("sandboxclaims", name)) {
    create("sandboxclaims", name, "spec: {warmPoolRef: {name: shell}}");
  }
}

void Workload::change_volume() {
  const std::string name = pick("disk", 3);
  const bool had_pod = remove("pods", name);
  if (had_pod && random_.below(2) == 0 && remove("persistentvolumeclaims", name)) return;
  if (cluster_.get(path("persistentvolumeclaims", name)).is_null()) {
    create("persistentvolumeclaims", name,
           "spec: {accessModes: [ReadWriteMany], storageClassName: disks, resources: {requests: {storage: "
           "100Gi}}}");
  }
  const Json enrolled = annotations("{enabled: 'true', operator-name: main, operator-namespace: default}");
  create("pods", name,
         concat("{metadata: {annotations: ", enrolled.dump(), "}, spec: {", container,
                ", volumes: [{name: data, persistentVolumeClaim: {claimName: ", name, "}}]}}"));
}

void Workload::change_atomix() {
  const std::string pod = pick("app", 3);
  const std::string map = pick("map", 3);
  switch (random_.below(4)) {
    case 0:
      if (remove("pods", pod)) break;
      create("pods", pod,
             concat("{metadata: {annotations: {broker.atomix.io/inject: 'true', "
                    "toy.storage.example.com/inject: 'true'}}, spec: {",
                    container, "}}"));
      break;
    case 1:
      if (remove("maps", map)) break;
      [[fallthrough]];
    case 2:
      create("maps", map, concat("spec: {store: {name: db, config: {toy: {size: ", ++serial_, "}}}}"));
      break;
    default:
      cluster_.patch(path("toyprotocols", "db/status"), {{"status", {{"revision", 1 + ++serial_}}}});
  }
}

void Workload::change_greeting() {
  const std::string name = pick("greeting", 4);
  if (random_.below(4) != 0 || !remove("greetings", name))
    create("greetings", name, concat("spec: {who: guest-", ++serial_, "}"));
}

void Workload::change_node() {
  const std::string text = concat(++serial_);
  const Osc osc{.files = {file("/etc/chaos", text)}, .units = {service("chaos", "filePaths: [/etc/chaos]")}};
  cluster_.apply({{"apiVersion", "v1"},
                  {"kind", "Secret"},
                  {"metadata", {{"name", "chaos"}, {"annotations", {{"checksum/data-script", text}}}}},
                  {"data", {{"osc.yaml", encode_base64(osc.document().dump())}}}},
                 "kube-system");
}

void Workload::simulate_cluster() {
  const Json::Array pods = list("pods");
  expect_distinct(pods, "two Pods have the Sandbox",
                  [](const Json& pod) { return std::string(owner_of(pod)["uid"].as_string()); });
  expect_distinct(list("sandboxclaims"), "two claims hold the Sandbox", [](const Json& claim) {
    return std::string(claim["status"]["sandbox"]["name"].as_string());
  });
  expect_distinct(list("sandboxes"), "two Sandboxes have the claim", [](const Json& sandbox) {
    return std::string(owner_of(sandbox)["kind"] == "SandboxClaim" ? owner_of(sandbox)["uid"].as_string()
                                                                   : "");
  });
  expect_claims_to_keep_their_sandboxes();
  run_pods(pods);
  resize_volumes();
  const std::string time = format_time(now());
  for (const Json& job : list("jobs")) {
    if (holds(job, "Complete")) continue;
    cluster_.patch(path("jobs", name_of(job) + "/status"),
                   yaml(concat("status: {startTime: '", time, "', completionTime: '", time,
                               "', conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, "
                               "status: 'True'}]}")));
  }
}

void Workload::expect_claims_to_keep_their_sandboxes() {
  for (const Json& claim : list("sandboxclaims")) {
    const std::string_view sandbox = claim["status"]["sandbox"]["name"].as_string();
    if (sandbox.empty()) continue;
    const std::scoped_lock lock(mutex_);
    if (first_sandbox_.emplace(claim["metadata"]["uid"].as_string(), sandbox).first->second != sandbox)
      violations_.insert(concat("the claim ", name_of(claim), " was given another Sandbox, ", sandbox));
  }
}

void Workload::run_pods(const Json::Array& pods) {
  for (const Json& pod : pods) {
    // The API server marks a Pod as terminating and removes it in two writes to etcd. If it is killed between
    // them, the kubelet or the Pod garbage collector deletes the Pod again.
    if (pod["metadata"].contains("deletionTimestamp") && pod["metadata"]["finalizers"].empty()) {
      remove_by_uid(cluster_, served("pods"), pod);
      continue;
    }
    if (pod["status"]["phase"] == "Running") continue;
    Json status{{"phase", "Running"}, {"podIP", disks_.ip()}, {"conditions", pod["status"]["conditions"]}};
    status.edit("conditions").push(yaml("{type: Ready, status: 'True'}"));
    for (const Json& one : pod["spec"]["containers"].items()) {
      status.edit("containerStatuses")
          .push({{"name", one["name"]},
                 {"containerID", concat(one["name"].as_string(), pod["metadata"]["uid"].as_string())},
                 {"state", yaml("running: {}")}});
    }
    cluster_.patch(
        path("pods", name_of(pod) + "/status"),
        {{"metadata", {{"resourceVersion", pod["metadata"]["resourceVersion"]}}}, {"status", status}});
  }
}

void Workload::resize_volumes() {
  for (const Json& claim : list("persistentvolumeclaims")) {
    const std::int64_t request = request_of(claim);
    {
      const std::scoped_lock lock(mutex_);
      std::int64_t& largest = largest_[std::string(claim["metadata"]["uid"].as_string())];
      if (request < largest) violations_.insert(concat("the PVC ", name_of(claim), " shrank"));
      if (request > grown)
        violations_.insert(concat("the PVC ", name_of(claim), " grew by more than increaseQuantity"));
      largest = std::max(largest, request);
    }
    disks_.set_usage(name_of(claim), 90, request);
    const Json& size = claim["spec"]["resources"]["requests"]["storage"];
    if (claim["status"]["capacity"]["storage"] == size) continue;
    cluster_.patch(path("persistentvolumeclaims", name_of(claim) + "/status"),
                   {{"metadata", {{"uid", claim["metadata"]["uid"]}}},
                    {"status", {{"phase", "Bound"}, {"capacity", {{"storage", size}}}}}});
  }
}

void Workload::expect_distinct(const Json::Array& objects, std::string_view what,
                               std::string (*value_of)(const Json&)) {
  std::set<std::string> seen;
  const std::scoped_lock lock(mutex_);
  for (const Json& object : objects) {
    const std::string value = value_of(object);
    if (!value.empty() && !seen.insert(value).second)
      violations_.insert(concat(what, " ", value, ", one being ", name_of(object)));
  }
}

Workload::Violations Workload::violations(const std::vector<Audited>& requests) {
  const std::scoped_lock lock(mutex_);
  // The name of each of these identifies one run for one object, so none may be created twice.
  std::set<std::string> made;
  for (const Audited& request : requests) {
    if (request.verb != "create" || request.code != 201 ||
        (request.resource != "plays" && request.resource != "jobs"))
      continue;
    if (!made.insert(request.name).second)
      violations_.insert(concat(request.resource, "/", request.name, " ran twice"));
  }
  return violations_;
}

Workload::Violations Workload::unsettled() {
  Violations violations;
  for (const Served& kind : kinds) {
    for (const Json& object : list(kind.plural)) {
      const Json& metadata = object["metadata"];
      // The real garbage collector can miss an owner that is recreated under the same name while the API
      // server restarts.
      if (has_outlived_its_owner(cluster_, object)) remove_by_uid(cluster_, kind, object);
      // Kubernetes itself keeps a PVC that a Pod uses from being deleted.
      if (!metadata.contains("deletionTimestamp") || kind.plural == "persistentvolumeclaims") continue;
      violations.insert(
          concat(kind.kind, " ", name_of(object), " is held by ", metadata["finalizers"].dump()));
    }
  }
  check_sandboxes(violations);
  check_atomix(violations);
  check_the_rest(violations);
  return violations;
}

void Workload::check_sandboxes(Violations& violations) const {
  const Json::Array pods = list("pods");
  const Json::Array sandboxes = list("sandboxes");
  const auto owned_by = [](const Json::Array& objects, const Json& owner) {
    return std::ranges::count(objects, owner["metadata"]["uid"],
                              [](const Json& one) { return owner_of(one)["uid"]; });
  };
  for (const Json& sandbox : sandboxes) {
    const bool runs = sandbox["spec"]["operatingMode"] != "Suspended";
    if (holds(sandbox, "Ready") != runs || owned_by(pods, sandbox) != (runs ? 1 : 0) ||
        condition(sandbox, "Ready")["observedGeneration"] != sandbox["metadata"]["generation"]) {
      violations.insert(title_of("Sandbox", sandbox));
    }
  }
  for (const Json& claim : list("sandboxclaims")) {
    const Json held = cluster_.get(path("sandboxes", claim["status"]["sandbox"]["name"].as_string("none")));
    if (!holds(claim, "Ready") || owner_of(held)["uid"] != claim["metadata"]["uid"])
      violations.insert(title_of("claim", claim));
  }
  const Json pool = cluster_.get(path("sandboxwarmpools", "shell"));
  const std::int64_t size = pool["spec"]["replicas"].as_int();
  if (pool["status"]["readyReplicas"].as_int() != size || owned_by(sandboxes, pool) != size)
    violations.insert(title_of("pool", pool));
}

void Workload::check_atomix(Violations& violations) const {
  const Json::Array maps = list("maps");
  const Json::Array proxies = list("proxies");
  std::size_t wanted = 0;
  for (const Json& pod : list("pods")) {
    // A Pod that was admitted while the hosts were down has neither injected container.
    if (!has_container(pod, "atomix-broker")) continue;
    if (has_container(pod, "driver-toy-v1")) wanted += maps.size();
    if (!holds(pod, "AtomixReady")) violations.insert(title_of("Pod", pod));
  }
  if (proxies.size() != wanted) violations.insert(concat(proxies.size(), " Proxies in place of ", wanted));
  for (const Json& proxy : proxies) {
    const Json map = cluster_.get(path("maps", proxy["spec"]["primitive"]["name"].as_string()));
    if (!proxy["status"]["ready"].as_bool() ||
        proxy["spec"]["config"] != map["spec"]["store"]["config"]["toy"])
      violations.insert(title_of("Proxy", proxy));
  }
  const Json revision = cluster_.get(path("toyprotocols", "db"))["status"]["revision"];
  for (const Json& agent : list("agents")) {
    if (agent["status"]["revision"] != revision) violations.insert(title_of("Agent", agent));
  }
}

void Workload::check_the_rest(Violations& violations) const {
  for (const Json& claim : list("persistentvolumeclaims")) {
    const bool measured = has_container(cluster_.get(path("pods", name_of(claim))), "diskhealthcheck");
    if (measured && !claim["metadata"].contains("deletionTimestamp") && request_of(claim) != grown)
      violations.insert(title_of("volume", claim));
  }
  for (const Json& greeting : list("greetings")) {
    if (greeting["status"]["phase"] != "Complete" ||
        greeting["status"]["observedGeneration"] != greeting["metadata"]["generation"]) {
      violations.insert(title_of("Greeting", greeting));
    }
  }
  const std::string text(
      cluster_.get(node_secret)["metadata"]["annotations"]["checksum/data-script"].as_string());
  const std::vector<std::string> starts = machine_.starts("chaos");
  if (cluster_.get("/api/v1/nodes/chaos")["metadata"]["annotations"]["checksum/cloud-config-data"] != text ||
      machine_.read("/etc/chaos") != text || starts.empty() || trim(starts.back()) != text) {
    violations.insert(concat("the node's file and service are not at ", text));
  }
}

}  // namespace davit::test
