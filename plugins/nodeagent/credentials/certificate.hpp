// Renews the client certificate in the kubeconfig that the setting `kubeconfigFile` names.
#pragma once

#include "nodeagent/credentials/x509.hpp"
#include "nodeagent/node/node_context.hpp"

#include <davit/setup.hpp>

#include <string_view>

namespace nodeagent {

/// Declares the RBAC rule that `renew_certificate` needs.
void allow_certificate_requests(davit::Setup& setup);

/// Requests a certificate for a new key, and embeds both in the kubeconfig once the API server has accepted
/// them. It blocks for at most about 3 minutes, and throws with the kubeconfig unchanged. The host uses the
/// new certificate only after an exit, which is up to the caller. Any thread may call this.
void renew_certificate(NodeContext& node);

/// Like `renew_certificate`, but keeps the kubeconfig if its certificate is no longer `old` by the time that
/// the new one is issued.
void replace_certificate(NodeContext& node, const CertificateInfo& old);

/// Returns the certificate that is in the kubeconfig now. Throws if it has none.
CertificateInfo installed_certificate(const NodeContext& node);

davit::Time renewal_time(const NodeContext& node, const CertificateInfo& certificate);

/// Returns whether this process has renewed the certificate, and so must exit to use it.
bool has_unused_certificate(const NodeContext& node);

}  // namespace nodeagent
