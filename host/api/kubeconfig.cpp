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

namespace davit::api {
namespace {

constexpr std::string_view exec_v1 = "client.authentication.k8s.io/v1";
constexpr std::string_view exec_v1beta1 = "client.authentication.k8s.io/v1beta1";
constexpr std::string_view exec_extension = "client.authentication.k8s.io/exec";

/// A file that exists but is unreadable does not count as missing, so that reading it reports the cause.
bool is_missing(const std::string& path) {
  return ::access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

std::vector<std::string> read_strings(const Field& list) {
  std::vector<std::string> strings;
  for (const Field& item : present_items(list)) strings.push_back(item.text());
  return strings;
}

/// PEM from a kubeconfig field that names a file, or from the matching "-data" field.
struct PemField {
  Pem pem;
  std::string content;
  /// The name of whichever of the two fields was set.
  std::string name;
};

PemField read_pem_field(const KubeconfigEntry& entry, const std::string& file_field) {
  const std::string data_field = file_field + "-data";
  const std::string encoded = entry[data_field].text();
  PemField field{.pem = {.file = entry.resolve_path(entry[file_field])},
                 .name = encoded.empty() ? file_field : data_field};
  if (!encoded.empty() && !field.pem.empty())
    entry[file_field].refuse(concat("cannot be set with ", data_field));
  entry[field.name].blaming([&] {
    field.pem.data = decode_base64(encoded);
    field.content = read_pem(field.pem);
  });
  if (!encoded.empty() && field.pem.empty()) entry[data_field].refuse("it is empty");
  return field;
}

void read_trust(const KubeconfigEntry& entry, Cluster& cluster) {
  const PemField authority = read_pem_field(entry, "certificate-authority");
  cluster.certificate_authority = authority.pem;
  cluster.insecure_skip_tls_verify = read_flag(entry["insecure-skip-tls-verify"]);
  cluster.tls_server_name = entry["tls-server-name"].text();
  if (authority.pem.empty()) return;
  if (cluster.insecure_skip_tls_verify)
    entry[authority.name].refuse("cannot be set with insecure-skip-tls-verify");
  entry[authority.name].blaming([&] { net::check_certificates(authority.content); });
}

/// Call this after the certificates are read, since they decide the scheme of a server that has none.
void read_address(const KubeconfigEntry& entry, Cluster& cluster) {
  cluster.server = entry["server"].text();
  if (cluster.server.empty()) entry["server"].refuse("is required");
  if (cluster.server.find("://") == std::string::npos) {
    const bool tls = !cluster.certificate_authority.empty() || !cluster.client_certificate.empty() ||
                     cluster.insecure_skip_tls_verify;
    cluster.server.insert(0, tls ? "https://" : "http://");
  }
  const std::string scheme = entry["server"].blaming([&] { return net::parse_url(cluster.server).scheme; });
  if (scheme != "https" && scheme != "http") entry["server"].refuse("expected an https or http URL");

  cluster.proxy_url = entry["proxy-url"].text();
  if (!cluster.proxy_url.empty())
    entry["proxy-url"].blaming([&] { net::parse_proxy_url(cluster.proxy_url); });
}

void read_key_pair(const KubeconfigEntry& user, Cluster& cluster) {
  const PemField certificate = read_pem_field(user, "client-certificate");
  const PemField key = read_pem_field(user, "client-key");
  if (certificate.pem.empty() && key.pem.empty()) return;
  if (certificate.pem.empty()) user[key.name].refuse("needs client-certificate or client-certificate-data");
  if (key.pem.empty()) user[certificate.name].refuse("needs client-key or client-key-data");
  user[certificate.name].blaming([&] { net::check_certificates(certificate.content); });
  user[key.name].blaming([&] { net::check_key_pair(certificate.content, key.content); });
  cluster.client_certificate = certificate.pem;
  cluster.client_key = key.pem;
}

void read_token_or_password(const KubeconfigEntry& user, Cluster& cluster) {
  cluster.token = trim(user["token"].text());
  cluster.token_file = user.resolve_path(user["tokenFile"]);
  cluster.username = user["username"].text();
  cluster.password = user["password"].text();
  if (!cluster.username.empty() && !(cluster.token.empty() && cluster.token_file.empty())) {
    user[cluster.token.empty() ? "tokenFile" : "token"].refuse("cannot be set with username");
  }
  user["token"].blaming([&] { net::check_header("Authorization", cluster.token); });
  if (!cluster.token_file.empty()) user["tokenFile"].blaming([&] { read_token(cluster.token_file); });
}

Impersonation read_impersonation(const KubeconfigEntry& user) {
  Impersonation as{
      .user = user["as"].text(), .uid = user["as-uid"].text(), .groups = read_strings(user["as-groups"])};
  for (const auto& [key, values] : user["as-user-extra"].members()) as.extra[key] = read_strings(values);
  if (as.user.empty() && !(as.uid.empty() && as.groups.empty() && as.extra.empty())) {
    user["as"].refuse("is required with as-uid, as-groups or as-user-extra");
  }
  return as;
}

ExecOptions read_exec(const KubeconfigEntry& user) {
  const Field exec = user["exec"];
  ExecOptions options{.api_version = exec["apiVersion"].text(),
                      .command = {.program = exec["command"].text(), .arguments = read_strings(exec["args"])},
                      .install_hint = exec["installHint"].text()};
  if (options.api_version != exec_v1 && options.api_version != exec_v1beta1) {
    exec["apiVersion"].refuse(concat("expected ", exec_v1, " or ", exec_v1beta1));
  }
  std::string& program = options.command.program;
  if (program.empty()) exec["command"].refuse("is required");
  if (program.find('/') != std::string::npos) program = user.resolve_path(exec["command"]);

  const std::string mode = exec["interactiveMode"].text();
  if (mode == "Always") exec["interactiveMode"].refuse("cannot be Always, because davit offers no terminal");
  if (mode != "Never" && mode != "IfAvailable" && !(mode.empty() && options.api_version == exec_v1beta1)) {
    exec["interactiveMode"].refuse("expected Never or IfAvailable");
  }
  for (const Field& variable : present_items(exec["env"])) {
    options.command.environment[variable["name"].required_text()] = variable["value"].text();
  }
  return options;
}

/// Returns the `spec.cluster` that an exec plugin with `provideClusterInfo` is given.
Json describe_cluster(const Cluster& cluster, const KubeconfigEntry& entry, std::string_view name) {
  Json info{{"server", cluster.server}};
  if (!cluster.certificate_authority.empty()) {
    info.set("certificate-authority-data", encode_base64(read_pem(cluster.certificate_authority)));
  }
  if (cluster.insecure_skip_tls_verify) info.set("insecure-skip-tls-verify", true);
  if (!cluster.tls_server_name.empty()) info.set("tls-server-name", cluster.tls_server_name);
  if (!cluster.proxy_url.empty()) info.set("proxy-url", cluster.proxy_url);
  // Unlike every other field, an extension has no known type, so it is read again with kubectl's typing of
  // scalars.
  if (entry["extensions"].present()) {
    Json config = read_cluster_extension(entry.file, name, exec_extension);
    if (!config.is_null()) info.set("config", std::move(config));
  }
  return info;
}

const KubeconfigEntry& referred_to(const KubeconfigEntry& context, std::string_view field,
                                   const Kubeconfig::Entries& entries) {
  const std::string name = context[field].text();
  if (name.empty()) context[field].refuse("is required");
  if (!entries.contains(name)) context[field].refuse(concat(quote(name), " is not defined"));
  return entries.at(name);
}

Cluster from_kubeconfig(const Kubeconfig& config, const std::string& wanted) {
  const std::string files = join(config.files, ":");
  const std::string& name = wanted.empty() ? config.current_context : wanted;
  if (name.empty()) throw Error(Code::Invalid, concat(files, ": current-context: is not set"));
  if (!config.contexts.contains(name)) {
    throw Error(Code::Invalid, concat(files, ": contexts: ", quote(name), " is not defined"));
  }
  const KubeconfigEntry& context = config.contexts.at(name);
  const KubeconfigEntry& entry = referred_to(context, "cluster", config.clusters);
  const KubeconfigEntry user =
      context["user"].text().empty() ? KubeconfigEntry() : referred_to(context, "user", config.users);
  if (user["auth-provider"].present())
    user["auth-provider"].refuse("is not supported; use an exec credential plugin");

  Cluster cluster{.impersonation = read_impersonation(user)};
  if (const std::string ns = context["namespace"].text(); !ns.empty()) cluster.default_namespace = ns;
  read_trust(entry, cluster);
  read_key_pair(user, cluster);
  read_token_or_password(user, cluster);
  read_address(entry, cluster);
  if (user["exec"].present()) {
    ExecOptions options = read_exec(user);
    if (read_flag(user["exec"]["provideClusterInfo"]))
      options.cluster = describe_cluster(cluster, entry, context["cluster"].text());
    cluster.exec = std::make_shared<ExecPlugin>(std::move(options));
  }
  return cluster;
}

Cluster from_service_account(const ClusterSource& source, const std::string& host, const std::string& port) {
  Cluster cluster{.server = "https://" + net::join_host_port(host, port),
                  .certificate_authority = {.file = source.service_account_directory + "/ca.crt"},
                  .token_file = source.service_account_directory + "/token"};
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
      throw Error(Code::Invalid, concat("KUBECONFIG: none of the files ", quote(list), " exists"));
    return from_kubeconfig(config, source.context);
  }

  const std::string host = source.environment("KUBERNETES_SERVICE_HOST");
  const std::string port = source.environment("KUBERNETES_SERVICE_PORT");
  if (!host.empty() && !port.empty()) {
    if (source.context.empty()) return from_service_account(source, host, port);
    // A user who names a context means a particular cluster, which may not be the one that this Pod runs in.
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

/// Returns the namespace of the Pod that this process runs in, or an empty string.
std::string pod_namespace(const ClusterSource& source) {
  std::string name = source.environment("POD_NAMESPACE");
  const std::string file = source.service_account_directory + "/namespace";
  if (name.empty() && !is_missing(file)) name = trim(os::read_file(file));
  return name;
}

}  // namespace

Cluster load_cluster(const ClusterSource& source) {
  Cluster cluster = from_first_source(source);
  if (cluster.proxy_url.empty()) {
    cluster.proxy_url = net::proxy_from_environment(net::parse_url(cluster.server), source.environment);
  }
  cluster.disable_http2 = !source.environment("DISABLE_HTTP2").empty();
  if (std::string name = pod_namespace(source); !name.empty()) cluster.default_namespace = std::move(name);
  return cluster;
}

}  // namespace davit::api
