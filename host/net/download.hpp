#pragma once

#include "net/client.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace davit::net {

/// A GET from any server, through the proxy that the environment names.
struct Download {
  std::string url;
  Fields query;
  /// Authorization and Cookie go to no other scheme, host or port than those of `url`.
  Fields headers;
  /// In PEM. Empty: the system's roots.
  std::string authorities;
  bool with_system_roots = false;
  /// With 0, a redirect is an answer like any other. None is followed from https to http.
  std::uint32_t max_redirects = 0;
};

/// Returns when the last answer's headers have arrived. No error quotes a URL, which may be signed.
std::unique_ptr<Stream> open(Download download, const os::CancelScope& scope);

}  // namespace davit::net
