#pragma once

#include "net/socket.hpp"
#include "net/url.hpp"

namespace davit::net {

/// Asks the proxy at the other end of `socket` to connect it to `server`, by CONNECT or by SOCKS5. The proxy
/// resolves the server's name. Throws `Code::Unreachable` if the proxy declines.
void open_tunnel(Socket& socket, const Url& proxy, const Url& server, const os::CancelScope& scope);

}  // namespace davit::net
