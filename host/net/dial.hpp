#pragma once

#include "net/client.hpp"
#include "net/socket.hpp"

#include <memory>
#include <vector>

namespace davit::net {

/// Returns a connection to the first address that accepts one. `addresses` must not be empty.
std::unique_ptr<Socket> connect_to_any(const std::vector<Address>& addresses, const os::CancelScope& scope);

/// Returns a connection to `server` that is ready for HTTP: through the proxy if there is one, and with TLS
/// for https. `tls` may be null if neither URL is https.
std::unique_ptr<Socket> dial(const Url& server, const ClientOptions& options, const TlsContext* tls,
                             const os::CancelScope& scope);

}  // namespace davit::net
