#include "nodeagent/credentials/kubelet_bootstrap.hpp"

#include "nodeagent/credentials/authentication.hpp"
#include "nodeagent/credentials/files.hpp"
#include "nodeagent/credentials/x509.hpp"
#include "nodeagent/node/kubelet.hpp"

#include <davit/http.hpp>

namespace nodeagent {
namespace {

constexpr std::string_view kubelet_directory = "/var/lib/kubelet";
constexpr std::string_view live_kubeconfig = "/var/lib/kubelet/kubeconfig-real";
constexpr std::string_view live_pki = "/var/lib/kubelet/pki";
constexpr std::string_view live_client = "/var/lib/kubelet/pki/kubelet-client-current.pem";

/// This directory exists for exactly as long as a bootstrap is in progress.
constexpr std::string_view aside = "/var/lib/kubelet/davit-old-credentials";
constexpr std::string_view aside_kubeconfig = "/var/lib/kubelet/davit-old-credentials/kubeconfig-real";
constexpr std::string_view aside_pki = "/var/lib/kubelet/davit-old-credentials/pki";
/// A copy of `live_client`, which is an absolute symlink and so leads elsewhere once pki has moved.
constexpr std::string_view aside_client = "/var/lib/kubelet/davit-old-credentials/client.pem";
/// The name of `aside` while it is deleted, so that a part of the old credentials is never put back.
constexpr std::string_view discarded = "/var/lib/kubelet/davit-discarded-credentials";

bool is_present(const RootFs& root, std::string_view path) {
  return root.inspect(path).type != FileState::Type::Absent;
}

void discard_aside(const RootFs& root) {
  root.remove_tree(discarded);
  if (is_present(root, aside)) root.move(aside, discarded);
  root.remove_tree(discarded);
  root.remove_temp_files(kubelet_directory);
}

void restart_kubelet_unit(NodeContext& node) {
  const auto failures = node.systemd.run({{std::string(kubelet_unit), JobMethod::Restart}});
  if (!failures.empty())
    throw Error(Code::Failed, concat("cannot restart ", kubelet_unit, ": ", failures.begin()->second));
  node.record_event("SystemDUnitRestart", concat("Restarted ", kubelet_unit));
}

std::string bootstrap_kubeconfig(const NodeContext& node, std::string_view source, std::string_view client) {
  const AgentConfig& config = node.settings.agent;
  if (config.server.empty() || config.ca_file.empty())
    throw Error(Code::Invalid, "bootstrapping the kubelet needs apiServer.server and apiServer.caFile");
  Kubeconfig kubeconfig = read_kubeconfig(node, source);
  kubeconfig.set_server(config.server);
  kubeconfig.embed_authorities(read_ca_bundle(node));
  try {
    if (!is_for_key(client, client)) throw Error(Code::Invalid, "its certificate is for another key");
    kubeconfig.embed_client(certificates_in(client), key_in(client));
  } catch (const Error& error) {
    throw error.within(live_client);
  }
  return kubeconfig.text();
}

void require_new_certificate(NodeContext& node) {
  const Connection connection = read_kubeconfig(node, live_kubeconfig).connection(file_reader(node.root));
  const CertificateInfo certificate = read_certificate(connection.certificate);
  // With nothing aside, the bootstrap was either finished or undone, and the CA bundle tells which.
  const std::optional<std::string> old = node.root.read(aside_client, max_small_file_bytes);
  if (old ? read_certificate(*old).fingerprint == certificate.fingerprint
          : connection.authorities != read_ca_bundle(node))
    throw Error(Code::Failed, "it still has the old one");
  const std::string& user = certificate.subject.common_name;
  require_authenticated(node.ctx, connection,
                        "/api/v1/nodes/" + davit::escape_for_url(user.substr(user.rfind(':') + 1)));
}

}  // namespace

void begin_kubelet_bootstrap(NodeContext& node) {
  const RootFs& root = node.root;
  const bool is_repeat = is_present(root, aside_kubeconfig);
  const std::string client = read_required(root, is_repeat ? aside_client : live_client);
  const std::string bootstrap =
      bootstrap_kubeconfig(node, is_repeat ? aside_kubeconfig : live_kubeconfig, client);

  root.make_directory(aside, 0700);
  if (!is_repeat) root.write(aside_client, client, 0600);
  root.write(paths::kubelet_bootstrap, bootstrap, 0600);
  // The kubeconfig moves first, because a kubelet that starts without its certificate overwrites it.
  if (!is_repeat) root.move(live_kubeconfig, aside_kubeconfig);
  if (!is_present(root, aside_pki)) root.move(live_pki, aside_pki);
  restart_kubelet_unit(node);
}

std::string check_kubelet_bootstrap(NodeContext& node) {
  try {
    require_new_certificate(node);
  } catch (const Error& error) {
    if (node.ctx.cancelled()) throw;
    return concat("it has no new client certificate that authenticates: ", error.what());
  }
  return check_kubelet(node);
}

void finish_kubelet_bootstrap(NodeContext& node) {
  discard_aside(node.root);
  node.root.remove(paths::kubelet_bootstrap);
}

void undo_kubelet_bootstrap(NodeContext& node) {
  const RootFs& root = node.root;
  if (is_present(root, aside)) {
    // A running kubelet could write to the files while they are put back. They are put back even if it cannot
    // be stopped.
    node.systemd.run({{std::string(kubelet_unit), JobMethod::Stop}});
    root.remove(paths::kubelet_bootstrap);
    if (is_present(root, aside_pki)) {
      root.remove_tree(live_pki);
      root.move(aside_pki, live_pki);
    }
    if (is_present(root, aside_kubeconfig)) root.move(aside_kubeconfig, live_kubeconfig);
    restart_kubelet_unit(node);
  }
  discard_aside(root);
}

}  // namespace nodeagent
