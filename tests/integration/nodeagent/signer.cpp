#include "signer.hpp"

#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>

namespace davit::test {
namespace {

constexpr std::string_view csrs_path = "/apis/certificates.k8s.io/v1/certificatesigningrequests";

std::string output_of(const Scratch& directory, const std::string& script,
                      std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"/bin/sh", "-ec", script, "sh"});
  const Finished done = run({.words = arguments, .directory = directory.path()});
  if (done.status != 0) throw Error(Code::Failed, concat(script, " failed:\n", done.err));
  return done.out;
}

std::string asn1_time(Time time) {
  std::string text = format_time(time);
  std::erase_if(text, [](char c) { return c == '-' || c == ':' || c == 'T'; });
  return text;
}

std::string request_of(const Json& csr) {
  return decode_base64(csr["spec"]["request"].as_string());
}

/// Returns whether the DER of the request holds `user` as a whole string, which follows its length.
bool asks_for(const Json& csr, const std::string& user) {
  const std::string pem = request_of(csr);
  const std::size_t begin = pem.find('\n');
  const std::string der = decode_base64(pem.substr(begin, pem.find("-----END") - begin));
  return der.find(static_cast<char>(user.size()) + user) != std::string::npos;
}

}  // namespace

std::string agent_user(std::string_view machine_name) {
  return concat("gardener.cloud:node-agent:machine:", machine_name);
}

std::string agent_subject(std::string_view machine_name) {
  return concat("/O=", agent_group, "/CN=", agent_user(machine_name));
}

std::string openssl(const std::string& arguments, std::string_view input) {
  const Scratch directory;
  directory.write("input", input);
  return output_of(directory, concat("openssl ", arguments, " <input"));
}

std::string embedded(const Json& kubeconfig, std::string_view field) {
  const std::string kind = field.starts_with("client") ? "user" : "cluster";
  return decode_base64(kubeconfig[kind + "s"].item(0)[kind][field].as_string());
}

Json::Array Signer::requests() const {
  Json::Array found = cluster_.list(csrs_path);
  std::erase_if(found, [&](const Json& csr) { return !asks_for(csr, user_); });
  return found;
}

Json::Array Signer::pending() const {
  Json::Array found = requests();
  std::erase_if(found, [](const Json& csr) { return !csr["status"]["conditions"].empty(); });
  return found;
}

Json Signer::await_pending() const {
  Json::Array found;
  must(eventually([&] { return found = pending(); }, Not(IsEmpty())));
  return found.front();
}

void Signer::decide(const Json& csr, std::string_view verdict) const {
  const Json condition{{"type", verdict}, {"status", "True"}, {"reason", "ByTheTest"}};
  cluster_.patch(concat(csrs_path, "/", name_of(csr), "/approval"),
                 {{"status", {{"conditions", Json::array({condition})}}}});
}

void Signer::approve_pending() const {
  for (const Json& csr : pending()) approve(csr);
}

void Signer::answer(const Json& csr, std::string_view certificate) const {
  cluster_.patch(concat(csrs_path, "/", name_of(csr), "/status"),
                 {{"status", {{"certificate", encode_base64(certificate)}}}});
  approve(csr);
}

std::string Signer::sign_request(std::string_view request, const std::string& subject, Validity validity,
                                 const std::string& ca) const {
  const Scratch directory;
  directory.write("request", request);
  directory.write("index", "");
  directory.write(
      "config",
      "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\nrand_serial=yes\ndefault_md=sha256\n"
      "policy=names\nx509_extensions=client\n[names]\nO=optional\nCN=supplied\n"
      "[client]\nextendedKeyUsage=clientAuth\n");
  return output_of(directory,
                   R"(openssl ca -batch -notext -config config -in request -cert "$1.crt" -keyfile "$1.key" \
                        -subj "$2" -startdate "$3" -enddate "$4")",
                   {ca.empty() ? cluster_.folder() + "/ca" : ca, subject, asn1_time(now() - validity.age),
                    asn1_time(now() + validity.left)});
}

std::string Signer::sign(const Json& csr, const std::string& subject, Validity validity,
                         const std::string& ca) const {
  return sign_request(request_of(csr), subject, validity, ca);
}

ClientIdentity Signer::issue(const std::string& subject, Validity validity) const {
  const std::string key = openssl("ecparam -genkey -noout -name prime256v1", "");
  return {sign_request(openssl("req -new -key input -subj /CN=unused", key), subject, validity, ""), key};
}

Json Signer::kubeconfig(const ClientIdentity& client) const {
  Json config = yaml(os::read_file(cluster_.admin_kubeconfig()));
  config.edit("users").edit_items().at(0).set("user",
                                              {{"client-certificate-data", encode_base64(client.certificate)},
                                               {"client-key-data", encode_base64(client.key)}});
  return config;
}

std::string Signer::user_of(std::string_view kubeconfig) {
  const Scratch directory;
  directory.write("kubeconfig", kubeconfig);
  return output_of(directory,
                   R"sh("$("$1" --installed)/kubectl" --kubeconfig kubeconfig --cache-dir . auth whoami \
                          --output 'jsonpath={.status.userInfo.username}' 2>&1 || true)sh",
                   {source_path("scripts/kubernetes-programs")});
}

std::string Signer::enroll_agent(const Machine& machine, const std::string& machine_name,
                                 Validity validity) const {
  std::string text = kubeconfig(issue(agent_subject(machine_name), validity)).dump();
  machine.write(concat(state_directory, "/machine-name"), machine_name + "\n");
  machine.write(agent_kubeconfig, text);
  return text;
}

std::string Signer::ca_bundle() const {
  return os::read_file(cluster_.folder() + "/client-cas.crt");
}

void write_agent_config(const Machine& machine, Json fields) {
  fields.set("apiVersion", "nodeagent.config.gardener.cloud/v1alpha1").set("kind", "NodeAgentConfiguration");
  machine.write(concat(state_directory, "/config.yaml"), fields.dump());
}

void authorize_agent(ControlPlane& cluster, std::string_view user) {
  const std::vector<Json> objects =
      cluster.apply_yaml(concat(R"(
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: node-agents}
rules:
  - {apiGroups: [""], resources: [nodes, nodes/status], verbs: [get, list, watch, patch, update]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, watch, update]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-agents}
metadata: {name: )",
                                quote(user), "}\nsubjects: [{kind: User, name: ", quote(user), "}]"));
  cluster.wait_for_role(objects.front(), user);
}

std::vector<std::string> with_own_kubeconfig(ControlPlane& cluster, const Machine& machine,
                                             std::string_view user) {
  authorize_agent(cluster, user);
  // The host's last argument is its kubeconfig, which this command replaces.
  return {"sh", "-c", R"(exec "$1" "$2" "$3" "$4" --kubeconfig "$0")",
          concat(machine.root(), agent_kubeconfig)};
}

}  // namespace davit::test
