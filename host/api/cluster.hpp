#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace davit::api {

class ExecPlugin;

/// PEM given inline, or as a file that is read again while the host runs. At most one of the two is set.
struct Pem {
  std::string data;
  std::string file;

  [[nodiscard]] bool empty() const noexcept { return data.empty() && file.empty(); }
};

/// The identity to impersonate. If `user` is empty, the other fields must be too.
struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::map<std::string, std::vector<std::string>> extra;
};

/// How to reach an API server, verify it and authenticate to it, like client-go's rest.Config. Only `server`
/// is required.
struct Cluster {
  /// An http or https URL. Its path is a prefix of every request's path.
  std::string server;

  /// If this is set, the system's roots are not trusted.
  Pem certificate_authority;
  bool insecure_skip_tls_verify = false;
  /// Replaces the URL's host in SNI and in the verification of the server's certificate.
  std::string tls_server_name;

  // Credentials are sent only to an https server.
  Pem client_certificate;
  Pem client_key;
  std::string token;
  /// This takes precedence over `token`, and is read again while the host runs.
  std::string token_file;
  std::string username;
  std::string password;
  /// The exec credential plugin, used only if there is no other credential. Copies of a `Cluster` share it,
  /// and so share the credentials that it issues.
  std::shared_ptr<ExecPlugin> exec;

  /// An http, https or socks5 URL. If it is empty, the connection is direct.
  std::string proxy_url;
  /// Makes watches use HTTP/1.1, even if the server offers HTTP/2.
  bool disable_http2 = false;
  Impersonation impersonation;

  /// The host's own namespace: POD_NAMESPACE, or else that of the ServiceAccount, or else that of the
  /// kubeconfig context.
  std::string default_namespace = "default";
};

}  // namespace davit::api
