#include "api/kubeconfig.hpp"

#include "api/credentials.hpp"
#include "api/exec_plugin.hpp"
#include "api/kubeconfig_file.hpp"
#include "net/proxy.hpp"
#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/text.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace davit::api {
namespace {

constexpr std::string_view exec_v1 = "client.authentication.k8s.io/v1";
constexpr std::string_view exec_v1beta1 = "client.authentication.k8s.io/v1beta1";
constexpr std::string_view exec_extension = "client.authentication.k8s.io/exec";

/// A file that is there but out of reach is not missing, so reading it will report why.
bool is_missing(const std::string& path) {
  return ::access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

/// PEM from a field that names a file, or from its "-data" twin.
struct PemField {
  Pem pem;
  std::string content;
  /// The one of the two that was given.
  std::string name;
};

PemField read_pem_field(const Section& entry, const std::string& file_field) {
  const std::string data_field = file_field + "-data";
  const std::string encoded = entry.text(data_field);
  PemField field{.pem = {.file = entry.path(file_field)}, .name = encoded.empty() ? file_field : data_field};
  if (!encoded.empty() && !field.pem.empty())
    entry.fail(file_field, concat("cannot be set with ", data_field));
  entry.blaming(field.name, [&] {
    field.pem.data = decode_base64(encoded);
    field.content = read_pem(field.pem);
  });
  if (!encoded.empty() && field.pem.empty()) entry.fail(data_field, "it is empty");
  return field;
}

void read_trust(const Section& entry, Cluster& cluster) {
  const PemField authority = read_pem_field(entry, "certificate-authority");
  cluster.certificate_authority = authority.pem;
  cluster.insecure_skip_tls_verify = entry.flag("insecure-skip-tls-verify");
  cluster.tls_server_name = entry.text("tls-server-name");
  if (authority.pem.empty()) return;
  if (cluster.insecure_skip_tls_verify)
    entry.fail(authority.name, "cannot be set with insecure-skip-tls-verify");
  entry.blaming(authority.name, [&] { net::check_certificates(authority.content); });
}

/// Comes after the certificates, which decide the scheme when none is written.
void read_address(const Section& entry, Cluster& cluster) {
  cluster.server = entry.text("server");
  if (cluster.server.empty()) entry.fail("server", "is required");
  if (cluster.server.find("://") == std::string::npos) {
    const bool tls = !cluster.certificate_authority.empty() || !cluster.client_certificate.empty() ||
                     cluster.insecure_skip_tls_verify;
    cluster.server.insert(0, tls ? "https://" : "http://");
  }
  const std::string scheme = entry.blaming("server", [&] { return net::parse_url(cluster.server).scheme; });
  if (scheme != "https" && scheme != "http") entry.fail("server", "expected an https or http URL");

  cluster.proxy_url = entry.text("proxy-url");
  if (!cluster.proxy_url.empty())
    entry.blaming("proxy-url", [&] { net::parse_proxy_url(cluster.proxy_url); });
}

void read_key_pair(const Section& user, Cluster& cluster) {
  const PemField certificate = read_pem_field(user, "client-certificate");
  const PemField key = read_pem_field(user, "client-key");
  if (certificate.pem.empty() && key.pem.empty()) return;
  if (certificate.pem.empty()) user.fail(key.name, "needs client-certificate or client-certificate-data");
  if (key.pem.empty()) user.fail(certificate.name, "needs client-key or client-key-data");
  user.blaming(certificate.name, [&] { net::check_certificates(certificate.content); });
  user.blaming(key.name, [&] { net::check_key_pair(certificate.content, key.content); });
  cluster.client_certificate = certificate.pem;
  cluster.client_key = key.pem;
}

void read_token_or_password(const Section& user, Cluster& cluster) {
  cluster.token = trim(user.text("token"));
  cluster.token_file = user.path("tokenFile");
  cluster.username = user.text("username");
  cluster.password = user.text("password");
  if (!cluster.username.empty() && !(cluster.token.empty() && cluster.token_file.empty())) {
    user.fail(cluster.token.empty() ? "tokenFile" : "token", "cannot be set with username");
  }
  user.blaming("token", [&] { net::check_header("Authorization", cluster.token); });
  if (!cluster.token_file.empty()) user.blaming("tokenFile", [&] { read_token(cluster.token_file); });
}

Impersonation read_impersonation(const Section& user) {
  Impersonation as{.user = user.text("as"), .uid = user.text("as-uid"), .groups = user.texts("as-groups")};
  const Section extra = user.section("as-user-extra");
  for (const Json::Member& member : extra.value().members()) as.extra[member.key] = extra.texts(member.key);
  if (as.user.empty() && !(as.uid.empty() && as.groups.empty() && as.extra.empty())) {
    user.fail("as", "is required with as-uid, as-groups or as-user-extra");
  }
  return as;
}

ExecOptions read_exec(const Section& exec) {
  ExecOptions options{.api_version = exec.text("apiVersion"),
                      .command = {.program = exec.text("command"), .arguments = exec.texts("args")},
                      .install_hint = exec.text("installHint")};
  if (options.api_version != exec_v1 && options.api_version != exec_v1beta1) {
    exec.fail("apiVersion", concat("expected ", exec_v1, " or ", exec_v1beta1));
  }
  std::string& program = options.command.program;
  if (program.empty()) exec.fail("command", "is required");
  if (program.find('/') != std::string::npos) program = exec.path("command");

  const std::string mode = exec.text("interactiveMode");
  if (mode == "Always") exec.fail("interactiveMode", "cannot be Always, because davit offers no terminal");
  if (mode != "Never" && mode != "IfAvailable" && !(mode.empty() && options.api_version == exec_v1beta1)) {
    exec.fail("interactiveMode", "expected Never or IfAvailable");
  }
  for (const Section& variable : exec.sections("env")) {
    if (variable.text("name").empty()) variable.fail("name", "is required");
    options.command.environment[variable.text("name")] = variable.text("value");
  }
  return options;
}

/// What `provideClusterInfo` gives to a plugin.
Json describe_cluster(const Cluster& cluster, const Section& entry, std::string_view name) {
  Json info{{"server", cluster.server}};
  if (!cluster.certificate_authority.empty()) {
    info.set("certificate-authority-data", encode_base64(read_pem(cluster.certificate_authority)));
  }
  if (cluster.insecure_skip_tls_verify) info.set("insecure-skip-tls-verify", true);
  if (!cluster.tls_server_name.empty()) info.set("tls-server-name", cluster.tls_server_name);
  if (!cluster.proxy_url.empty()) info.set("proxy-url", cluster.proxy_url);
  // Unlike every other field it has no known type, so its scalars are typed as kubectl would.
  if (entry.has("extensions")) {
    Json config = read_cluster_extension(entry.file(), name, exec_extension);
    if (!config.is_null()) info.set("config", std::move(config));
  }
  return info;
}

const Section& referred_to(const Section& context, std::string_view field,
                           const Kubeconfig::Entries& entries) {
  const std::string name = context.text(field);
  if (name.empty()) context.fail(field, "is required");
  if (!entries.contains(name)) context.fail(field, concat(quote(name), " is not defined"));
  return entries.at(name);
}

Cluster from_kubeconfig(const Kubeconfig& config, const std::string& wanted) {
  const std::string files = join(config.files, ":");
  const std::string& name = wanted.empty() ? config.current_context : wanted;
  if (name.empty()) throw Error(Code::Invalid, concat(files, ": current-context: is not set"));
  if (!config.contexts.contains(name)) {
    throw Error(Code::Invalid, concat(files, ": contexts: ", quote(name), " is not defined"));
  }
  const Section& context = config.contexts.at(name);
  const Section& entry = referred_to(context, "cluster", config.clusters);
  const Section user =
      context.text("user").empty() ? Section({}, "", "") : referred_to(context, "user", config.users);
  if (user.has("auth-provider"))
    user.fail("auth-provider", "is not supported; use an exec credential plugin");

  Cluster cluster{.impersonation = read_impersonation(user)};
  if (const std::string ns = context.text("namespace"); !ns.empty()) cluster.default_namespace = ns;
  read_trust(entry, cluster);
  read_key_pair(user, cluster);
  read_token_or_password(user, cluster);
  read_address(entry, cluster);
  if (user.has("exec")) {
    const Section exec = user.section("exec");
    ExecOptions options = read_exec(exec);
    if (exec.flag("provideClusterInfo"))
      options.cluster = describe_cluster(cluster, entry, context.text("cluster"));
    cluster.exec = std::make_shared<ExecPlugin>(std::move(options));
  }
  return cluster;
}

Cluster from_service_account(const ClusterSource& source, const std::string& host, const std::string& port) {
  Cluster cluster{.server = "https://" + net::join_host_port(host, port),
                  .certificate_authority = {.file = source.service_account_folder + "/ca.crt"},
                  .token_file = source.service_account_folder + "/token"};
  const auto checking = [](std::string_view what, auto check) {
    try {
      check();
    } catch (const Error& error) {
      throw Error(Code::Invalid, concat("in-cluster configuration: ", what, ": ", error.what()));
    }
  };
  checking("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT", [&] { net::parse_url(cluster.server); });
  checking("token", [&] { read_token(cluster.token_file); });
  checking(cluster.certificate_authority.file,
           [&] { net::check_certificates(read_pem(cluster.certificate_authority)); });
  return cluster;
}

Cluster from_first_source(const ClusterSource& source) {
  Kubeconfig config;
  if (!source.kubeconfig.empty()) {
    config.merge(source.kubeconfig);
    return from_kubeconfig(config, source.context);
  }

  if (const std::string list = source.environment("KUBECONFIG"); !list.empty()) {
    for (const std::string_view entry : split(list, ':')) {
      if (const std::string path(entry); !path.empty() && !is_missing(path)) config.merge(path);
    }
    if (config.files.empty())
      throw Error(Code::Invalid, concat("KUBECONFIG: no file of ", quote(list), " exists"));
    return from_kubeconfig(config, source.context);
  }

  const std::string host = source.environment("KUBERNETES_SERVICE_HOST");
  const std::string port = source.environment("KUBERNETES_SERVICE_PORT");
  if (!host.empty() && !port.empty()) {
    if (source.context.empty()) return from_service_account(source, host, port);
    // Whoever names a context means one cluster, which may not be the one that this Pod is in.
    throw Error(Code::Invalid,
                concat("the context ", quote(source.context),
                       " needs a kubeconfig, and in a Pod only --kubeconfig or KUBECONFIG names one"));
  }

  const std::string home = source.environment("HOME");
  const std::string path = (home.empty() ? "$HOME" : home) + "/.kube/config";
  if (home.empty() || is_missing(path)) {
    throw Error(Code::Invalid,
                concat("no cluster is configured: no kubeconfig was named, KUBECONFIG is not set, "
                       "this is not a Pod, and there is no ",
                       path));
  }
  config.merge(path);
  return from_kubeconfig(config, source.context);
}

/// The namespace of the Pod that we run in, or nothing.
std::string pod_namespace(const ClusterSource& source) {
  std::string name = source.environment("POD_NAMESPACE");
  const std::string file = source.service_account_folder + "/namespace";
  if (name.empty() && !is_missing(file)) name = trim(os::read_file(file));
  return name;
}

}  // namespace

std::string process_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

Cluster load_cluster(const ClusterSource& source) {
  Cluster cluster = from_first_source(source);
  if (cluster.proxy_url.empty()) {
    cluster.proxy_url = net::proxy_from_environment(net::parse_url(cluster.server), source.environment);
  }
  if (std::string name = pod_namespace(source); !name.empty()) cluster.default_namespace = std::move(name);
  return cluster;
}

}  // namespace davit::api
