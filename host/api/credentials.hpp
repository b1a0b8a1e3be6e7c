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

/// All that a request shows and trusts, at one moment.
struct Credential {
  /// The value of the Authorization header, or nothing.
  std::string authorization;
  net::TlsOptions tls;
  /// What an exec plugin gave, if it came from one.
  std::shared_ptr<const ExecCredential> issued;

  /// Whether the server would see the same proof in both.
  [[nodiscard]] bool same_proof(const Credential& other) const {
    return authorization == other.authorization && tls.certificates == other.tls.certificates;
  }
};

/// The text itself or the file's content.
std::string read_pem(const Pem& pem);
/// The token in a file, trimmed. Throws `Error` if there is none that can be sent.
std::string read_token(const std::string& path);

/// Keeps a cluster's credentials and CA up to date with their files and exec plugin. Safe from any thread.
class Credentials {
 public:
  /// Called with the new settings before any request can get them, and refuses them by throwing.
  using TlsChanged = std::function<void(const net::TlsOptions&)>;

  /// Reads the files, and throws `Error` if one cannot be used. Does not run the plugin.
  Credentials(Cluster cluster, os::Duration reload_interval, TlsChanged tls_changed);

  /// The TLS settings as last read.
  [[nodiscard]] net::TlsOptions tls() const;

  /// Reads the files again if that is due. One that has become unusable leaves its last value in place.
  std::shared_ptr<const Credential> current(const os::CancelScope& scope);

  /// After a 401: reads the files at once, and has the plugin replace `refused`.
  std::shared_ptr<const Credential> refresh(const Credential& refused, const os::CancelScope& scope);

 private:
  void read_authorities(Credential& credential) const;
  void read_key_pair(Credential& credential) const;
  void read_token_file(Credential& credential) const;
  void reload();
  void adopt(Credential next);

  const Cluster cluster_;
  const os::Duration reload_interval_;
  const TlsChanged tls_changed_;
  /// Null if there is none, or if another credential goes before it.
  std::shared_ptr<ExecPlugin> plugin_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Credential> current_;
  os::Instant read_at_;
};

}  // namespace davit::api
