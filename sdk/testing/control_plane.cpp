#include <davit/testing/control_plane.hpp>

#include "internal.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <cstdlib>
#include <iostream>

namespace davit::test {
namespace {

// The scripts and CTest agree that this exit status means "cannot run here".
constexpr int skipped = 77;

std::string group_path(std::string_view api_version) {
  return concat(api_version == "v1" ? "/api/" : "/apis/", api_version);
}

Json resource_of_kind(const Json& discovered, const Json& kind) {
  for (const Json& resource : discovered["resources"].items()) {
    const bool subresource = resource["name"].as_string().find('/') != std::string_view::npos;
    if (resource["kind"] == kind && !subresource) return resource;
  }
  throw Error(Code::NoSuchKind, concat("the API server does not serve the kind ", kind.dump()));
}

// Returns a SubjectAccessReview for the first thing that a Role or ClusterRole allows.
Json access_review(const Json& role, std::string_view user) {
  const Json& rule = role["rules"].item(0);
  Json spec{{"user", user}};
  if (rule.contains("nonResourceURLs")) {
    spec.set("nonResourceAttributes",
             {{"verb", rule["verbs"].item(0)}, {"path", rule["nonResourceURLs"].item(0)}});
  } else {
    spec.set("resourceAttributes", {{"verb", rule["verbs"].item(0)},
                                    {"group", rule["apiGroups"].item(0)},
                                    {"resource", rule["resources"].item(0)},
                                    {"name", rule["resourceNames"].item(0)},
                                    {"namespace", role["metadata"]["namespace"]}});
  }
  return {{"spec", spec}};
}

std::vector<std::string> with_last(std::vector<std::string> words, const std::string& last) {
  words.push_back(last);
  return words;
}

}  // namespace

void exit_unless_possible(const Command& check) {
  const Finished found = run(check);
  if (found.status != skipped) return;
  std::cerr << "These tests cannot run. " << found.err;
  std::exit(in_ci() || testing::UnitTest::GetInstance()->Failed() ? EXIT_FAILURE : skipped);
}

std::ostream& operator<<(std::ostream& stream, const Audited& request) {
  return stream << request.verb << ' ' << request.uri << ' ' << request.code;
}

ControlPlane& ControlPlane::shared() {
  [[maybe_unused]] static const bool installed =
      (exit_unless_possible({{detail::script("kubernetes-programs"), "--installed"}}), true);
  static ControlPlane instance;
  return instance;
}

ControlPlane::ControlPlane() : ControlPlane({detail::script("control-plane")}, [](const Scratch&) {}) {}

ControlPlane::ControlPlane(std::vector<std::string> script, void (*on_ready)(const Scratch& folder))
    : script_({.words = with_last(std::move(script), folder_.path()), .orphan_signal = SIGTERM}) {
  next_answer();
  on_ready(folder_);
  davit_test_client* client = nullptr;
  server_ = detail::take(davit_test_connect(detail::to_davit_str(admin_kubeconfig()), &client));
  client_.reset(client, davit_test_disconnect);
}

// NOLINTNEXTLINE(bugprone-exception-escape): `wait` throws only if other code has reaped the child process.
ControlPlane::~ControlPlane() {
  script_.close_input();
  std::ignore = script_.wait();
}

std::string ControlPlane::next_answer() {
  const auto has_answer = [&] { return script_.out().find('\n', answered_) != std::string::npos; };
  std::ignore = eventually([&] { return has_answer() || !script_.running(); }, true, std::chrono::minutes(5));
  if (!has_answer()) throw Error(Code::Failed, concat("the control plane failed:\n", script_.err()));
  std::string answer = script_.out().substr(answered_);
  answered_ += answer.size();
  return answer;
}

Json ControlPlane::send(std::string_view method, std::string_view path, const Json& body,
                        std::string_view content_type) {
  using detail::to_davit_str;
  const std::string text = body.is_null() ? "" : body.dump();
  return Json::parse(detail::take(davit_test_send(client_.get(), to_davit_str(method), to_davit_str(path),
                                                  to_davit_str(content_type), to_davit_str(text))));
}

Json ControlPlane::get(std::string_view path) {
  try {
    return send("GET", path, nullptr);
  } catch (const Error& error) {
    if (error.http_code() != 404) throw;
    return nullptr;
  }
}

Json::Array ControlPlane::list(std::string_view path) {
  return std::move(send("GET", path, nullptr).edit("items").edit_items());
}

Json ControlPlane::create(std::string_view path, const Json& object) {
  return send("POST", path, object);
}

Json ControlPlane::replace(std::string_view path, const Json& object) {
  return send("PUT", path, object);
}

Json ControlPlane::patch(std::string_view path, const Json& patch) {
  return send("PATCH", path, patch,
              patch.is_array() ? "application/json-patch+json" : "application/merge-patch+json");
}

void ControlPlane::remove(std::string_view path, const Json& options) {
  send("DELETE", path, options);
}

Json ControlPlane::apply(const Json& object, std::string_view ns) {
  const std::string group = group_path(object["apiVersion"].as_string());
  const Json resource = resource_of_kind(get(group), object["kind"]);
  const std::string_view name = object["metadata"]["name"].as_string();
  const std::string scope = resource["namespaced"].as_bool()
                                ? concat("/namespaces/", object["metadata"]["namespace"].as_string(ns))
                                : "";
  Json applied = send(
      "PATCH",
      concat(group, scope, "/", resource["name"].as_string(), "/", name, "?fieldManager=test&force=true"),
      object, "application/apply-patch+yaml");
  if (object["kind"] == "CustomResourceDefinition") wait_for_crd(name);
  return applied;
}

std::vector<Json> ControlPlane::apply_yaml(std::string_view text, std::string_view ns) {
  std::vector<Json> objects = yaml_documents(text);
  for (Json& object : objects) object = apply(object, ns);
  return objects;
}

std::string ControlPlane::fresh_namespace() {
  std::string name = concat("test-", ++namespaces_);
  create("/api/v1/namespaces", {{"metadata", {{"name", name}}}});
  return name;
}

void ControlPlane::wait_for_crd(std::string_view name) {
  const auto is_served = [&] {
    const Json crd = get(concat("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/", name));
    const Json& spec = crd["spec"];
    for (const Json& version : spec["versions"].items()) {
      if (!version["served"].as_bool()) continue;
      const std::string group = concat("/apis/", spec["group"].as_string(), "/", version["name"].as_string());
      resource_of_kind(get(group), spec["names"]["kind"]);
    }
    return condition(crd, "Established")["status"] == "True";
  };
  must(eventually(is_served) << "\nthe CRD " << name << " is not served");
}

void ControlPlane::wait_for_role(const Json& role, std::string_view user) {
  const Json review = access_review(role, user);
  must(eventually([&] { return create("/apis/authorization.k8s.io/v1/subjectaccessreviews", review); },
                  includes(yaml("status: {allowed: true}")))
       << "\nthe role " << role["metadata"]["name"].as_string() << " has no effect");
}

Json ControlPlane::wait_for_condition(std::string_view path, std::string_view type, std::string_view status,
                                      std::chrono::milliseconds timeout) {
  Json object;
  must(
      eventually([&] { return condition(object = get(path), type); }, includes({{"status", status}}), timeout)
      << "\nas the condition " << type << " of " << path);
  return object;
}

std::vector<Audited> ControlPlane::requests_of(std::string_view user) const {
  const std::string log = detail::read_file(folder_.path("audit.log"));
  std::vector<Audited> requests;
  // The last line may be only partly written.
  for (const std::string_view line : split(std::string_view(log).substr(0, log.rfind('\n') + 1), '\n')) {
    // A server that is killed can leave part of a line, to which the next one adds its first.
    if (line.find(user) == std::string_view::npos || line.rfind(R"({"kind":"Event")") != 0) continue;
    const Json event = Json::parse(line);
    const Json& object = event["objectRef"];
    const bool watch = event["verb"] == "watch";
    if (event["user"]["username"] != user ||
        event["stage"] != (watch ? "ResponseStarted" : "ResponseComplete")) {
      continue;
    }
    const std::string_view subresource = object["subresource"].as_string();
    requests.push_back(
        {.verb = std::string(event["verb"].as_string()),
         .resource = concat(object["resource"].as_string(), subresource.empty() ? "" : "/", subresource),
         .ns = std::string(object["namespace"].as_string()),
         .name = std::string(object["name"].as_string()),
         .uri = std::string(event["requestURI"].as_string()),
         .code = static_cast<int>(event["responseStatus"]["code"].as_int()),
         .received = parse_time(event["requestReceivedTimestamp"].as_string())});
  }
  return requests;
}

bool ControlPlane::start(const std::string& program, std::string_view flags) {
  const auto [entry, first] = started_.try_emplace(program);
  if (first) {
    script_.write_input(concat(program, " ", flags, "\n"));
    entry->second = next_answer() == "started\n";
  }
  return entry->second;
}

bool ControlPlane::start_controller_manager(std::string_view controllers) {
  return start("kube-controller-manager",
               concat("--controllers=", controllers,
                      " --cluster-signing-cert-file=next-ca.crt --cluster-signing-key-file=next-ca.key"));
}

bool ControlPlane::start_scheduler() {
  return start("kube-scheduler", "");
}

void ControlPlane::restart_api_server() {
  script_.write_input("restart\n");
  next_answer();
}

void ControlPlane::compact_etcd() {
  script_.write_input("compact\n");
  next_answer();
}

void ControlPlane::snapshot_etcd() {
  script_.write_input("snapshot\n");
  next_answer();
}

void ControlPlane::restore_etcd() {
  script_.write_input("restore\n");
  next_answer();
}

Json ControlPlane::kubeconfig_for(std::string_view ns, std::string_view service_account) {
  const Json granted =
      create(concat("/api/v1/namespaces/", ns, "/serviceaccounts/", service_account, "/token"),
             {{"spec", {{"expirationSeconds", 86400}}}});
  Json kubeconfig = yaml(detail::read_file(admin_kubeconfig()));
  kubeconfig.edit("users").edit_items().at(0) = {{"name", service_account},
                                                 {"user", {{"token", granted["status"]["token"]}}}};
  kubeconfig.edit("contexts")
      .edit_items()
      .at(0)
      .edit("context")
      .set("user", service_account)
      .set("namespace", ns);
  return kubeconfig;
}

Json condition(const Json& object, std::string_view type) {
  for (const Json& listed : object["status"]["conditions"].items()) {
    if (listed["type"] == type) return listed;
  }
  return nullptr;
}

}  // namespace davit::test
