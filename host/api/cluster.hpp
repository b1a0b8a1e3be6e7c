#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace davit::api {

class ExecPlugin;

/// PEM text, given as it is or as a file that is read again while the host runs. At most one is set.
struct Pem {
  std::string data;
  std::string file;

  [[nodiscard]] bool empty() const noexcept { return data.empty() && file.empty(); }
};

/// Whom to act as. Without `user` the rest must be empty.
struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::map<std::string, std::vector<std::string>> extra;
};

/// Where an API server is, and how to be sure of it and known to it. Only `server` is required.
struct Cluster {
  /// An http or https URL. Its path goes before that of every request.
  std::string server;

  /// Replaces the system's roots.
  Pem certificate_authority;
  bool insecure_skip_tls_verify = false;
  /// Replaces the URL's host in SNI and in the check of the server's certificate.
  std::string tls_server_name;

  // Credentials are sent only to an https server.
  Pem client_certificate;
  Pem client_key;
  std::string token;
  /// Goes before `token`, and is read again while the host runs.
  std::string token_file;
  std::string username;
  std::string password;
  /// Used when there is no other credential. Copies of a `Cluster` share it, and so share its runs.
  std::shared_ptr<ExecPlugin> exec;

  /// An http, https or socks5 URL, or nothing for a direct connection.
  std::string proxy_url;
  Impersonation impersonation;

  /// The host's own namespace: POD_NAMESPACE, else the service account's, else the context's.
  std::string default_namespace = "default";
};

}  // namespace davit::api
