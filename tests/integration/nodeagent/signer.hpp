// Issues client certificates, and approves and denies CertificateSigningRequests.
#pragma once

#include "fixture.hpp"

#include <chrono>
#include <string>
#include <string_view>

namespace davit::test {

inline constexpr std::string_view agent_kubeconfig = "/var/lib/gardener-node-agent/credentials/kubeconfig";
inline constexpr std::string_view agent_group = "gardener.cloud:node-agents";

struct ClientIdentity {
  std::string certificate;
  std::string key;
};

struct Validity {
  /// How long ago the certificate became valid.
  std::chrono::seconds age = std::chrono::hours(1);
  std::chrono::seconds left = std::chrono::hours(99);
};
/// A certificate at 90% of its life.
inline constexpr Validity nearly_expired{.age = std::chrono::hours(90), .left = std::chrono::hours(10)};

std::string agent_user(std::string_view machine_name);
/// Returns the subject in the syntax of `openssl req`.
std::string agent_subject(std::string_view machine_name);

/// Runs the openssl program with `input` as the file "input", and returns its output.
std::string openssl(const std::string& arguments, std::string_view input);

/// Returns the decoded field of the first user or cluster, such as "client-certificate-data".
std::string embedded(const Json& kubeconfig, std::string_view field);

/// The CSRs of one user, and the CAs of a control plane. The API server trusts "ca", which stands for the old
/// CA of a rotation, and "next-ca", with which kube-controller-manager signs.
class Signer {
 public:
  Signer(ControlPlane& cluster, std::string user) : cluster_(cluster), user_(std::move(user)) {}

  /// Starts kube-controller-manager's signer, which approves nothing. Returns false if it is not installed.
  [[nodiscard]] static bool start(ControlPlane& cluster) {
    return cluster.start_controller_manager("csrsigning");
  }

  /// Returns the CSRs that ask for the user's name.
  [[nodiscard]] Json::Array requests() const;
  [[nodiscard]] Json::Array pending() const;
  /// Waits for a CSR that is neither approved nor denied.
  [[nodiscard]] Json await_pending() const;

  void approve(const Json& csr) const { decide(csr, "Approved"); }
  void deny(const Json& csr) const { decide(csr, "Denied"); }
  void approve_pending() const;
  /// Approves the CSR with this certificate, in place of the one that kube-controller-manager would issue.
  void answer(const Json& csr, std::string_view certificate) const;

  /// Returns a certificate from the old CA, for a new key.
  [[nodiscard]] ClientIdentity issue(const std::string& subject, Validity validity = {}) const;
  /// Returns a certificate for the CSR's key. `ca` is the path of a CA's files without ".crt" and ".key", and
  /// is the old CA by default.
  [[nodiscard]] std::string sign(const Json& csr, const std::string& subject, Validity validity = {},
                                 const std::string& ca = {}) const;

  /// Returns a kubeconfig with the client and the old CA embedded.
  [[nodiscard]] Json kubeconfig(const ClientIdentity& client) const;
  /// Returns the user that the API server sees when kubectl uses the kubeconfig, or else kubectl's error.
  [[nodiscard]] static std::string user_of(std::string_view kubeconfig);

  /// Gives the machine its machine-name and the agent's kubeconfig, and returns the kubeconfig's text.
  std::string enroll_agent(const Machine& machine, const std::string& machine_name, Validity validity) const;

  /// Returns the old CA followed by the next one.
  [[nodiscard]] std::string ca_bundle() const;

 private:
  void decide(const Json& csr, std::string_view verdict) const;
  [[nodiscard]] std::string sign_request(std::string_view request, const std::string& subject,
                                         Validity validity, const std::string& ca) const;

  ControlPlane& cluster_;
  const std::string user_;
};

/// Writes Gardener's NodeAgentConfiguration, with the members of `fields`, to the state directory.
void write_agent_config(const Machine& machine, Json fields);

/// Gives `user` the verbs that Gardener's authorizer allows, for objects of any name.
void authorize_agent(ControlPlane& cluster, std::string_view user);

/// Authorizes `user`, and returns the variables for `NodeAgent::start` with which the host connects through
/// the machine's kubeconfig.
std::vector<std::string> with_own_kubeconfig(ControlPlane& cluster, const Machine& machine,
                                             std::string_view user);

}  // namespace davit::test
