#pragma once

#include "net/client.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace davit::net {

/// A GET request to any server, through the proxy that the environment variables name.
struct Download {
  std::string url;
  Fields query;
  /// Authorization and Cookie are dropped on a redirect to another scheme, host or port.
  Fields headers;
  /// The CA certificates to trust, in PEM. If this is empty, the system's roots are trusted.
  std::string ca_certs;
  bool with_system_roots = false;
  /// With 0, a redirect is returned like any other response. A redirect from https to http is never followed.
  std::uint32_t max_redirects = 0;
};

/// Follows redirects, and returns when the final response's headers have arrived. No error quotes a URL,
/// since it may contain a signature.
std::unique_ptr<Stream> open(Download download, const os::CancelScope& scope);

}  // namespace davit::net
