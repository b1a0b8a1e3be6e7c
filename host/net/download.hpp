#pragma once

#include "net/client.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace davit::net {

/// A request to any server, through the proxy that the environment variables name. `method` and `body` must
/// stay valid until `open` returns.
struct Download {
  /// Returns the method and the URL without its userinfo and query, which may hold secrets.
  [[nodiscard]] std::string title() const;

  std::string_view method = "GET";
  std::string url;
  Fields query;
  /// Authorization and Cookie are dropped on a redirect to another scheme, host or port.
  Fields headers;
  std::string_view body;
  /// The CA certificates to trust, in PEM. If this is empty, the system's roots are trusted.
  std::string ca_certs;
  bool with_system_roots = false;
  /// The client certificate followed by its chain, and its key, in PEM.
  std::string certificates;
  std::string key;
  /// With 0, a redirect is returned like any other response. A redirect from https to http is never followed.
  /// This must be 0 for a request with a body or a client certificate.
  std::uint32_t max_redirects = 0;
};

/// Follows redirects, and returns when the final response's headers have arrived. No error quotes a URL,
/// since it may contain a signature.
std::unique_ptr<Stream> open(Download download, const os::CancelScope& scope);

}  // namespace davit::net
