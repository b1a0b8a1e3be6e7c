#pragma once

#include "api/cluster.hpp"
#include "net/tls.hpp"
#include "os/cancel_scope.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace davit::api {

struct ExecCredential;

/// A snapshot of the credentials that a request sends and the CAs that it trusts.
struct Credential {
  /// The value of the Authorization header, which may be empty.
  std::string authorization;
  net::TlsOptions tls;
  /// The output of the exec plugin that this came from, or null.
  std::shared_ptr<const ExecCredential> issued;

  /// Returns whether both have the same Authorization header and client certificate.
  [[nodiscard]] bool same_identity(const Credential& other) const {
    return authorization == other.authorization && tls.certificates == other.tls.certificates;
  }
};

/// Returns the inline data, or else the file's content.
std::string read_pem(const Pem& pem);
/// Returns the token in a file, without surrounding white space. Throws `Error` if it is empty or not valid
/// in a header.
std::string read_token(const std::string& path);

/// Keeps a cluster's credentials and CA up to date with their files and exec plugin. This class is
/// thread-safe.
class Credentials {
 public:
  /// Is called with new TLS settings before any request can use them. It can throw to reject them.
  using TlsChanged = std::function<void(const net::TlsOptions&)>;

  /// Reads the files, and throws `Error` if one cannot be used. It does not run the exec plugin.
  Credentials(Cluster cluster, os::Duration reload_interval, TlsChanged tls_changed);

  /// Returns the TLS settings as they were last read.
  [[nodiscard]] net::TlsOptions tls() const;

  /// Returns the credential for a request, and first reads the files again if that is due. If a file has
  /// become unusable, its last good value is kept.
  std::shared_ptr<const Credential> current(const os::CancelScope& scope);

  /// Call this after a 401. It reads the files at once, and makes the exec plugin replace `rejected`.
  std::shared_ptr<const Credential> refresh(const Credential& rejected, const os::CancelScope& scope);

 private:
  void read_ca_certs(Credential& credential) const;
  void read_key_pair(Credential& credential) const;
  void read_token_file(Credential& credential) const;
  void reload();
  void adopt(Credential next);

  const Cluster cluster_;
  const os::Duration reload_interval_;
  const TlsChanged tls_changed_;
  /// This is null if there is no exec plugin, or if another credential takes precedence.
  std::shared_ptr<ExecPlugin> plugin_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Credential> current_;
  os::Instant read_at_;
};

}  // namespace davit::api
