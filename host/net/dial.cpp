#include "net/dial.hpp"

#include "net/tunnel.hpp"

#include <davit/text.hpp>

namespace davit::net {
namespace {

std::unique_ptr<Socket> connect(const Url& peer, const os::CancelScope& scope) {
  return connect_to_any(resolve(peer.host, peer.port, scope), scope);
}

}  // namespace

std::unique_ptr<Socket> connect_to_any(const std::vector<Address>& addresses, const os::CancelScope& scope) {
  for (std::size_t next = 0;; ++next) {
    // Each address gets a share of the time, so that one that drops packets does not use all of it.
    const auto left = static_cast<os::Duration::rep>(addresses.size() - next);
    try {
      if (left == 1) return std::make_unique<Socket>(addresses[next], scope);
      return std::make_unique<Socket>(addresses[next],
                                      scope.within((scope.deadline() - os::Clock::now()) / left));
    } catch (const Error&) {
      if (left == 1 || scope.ended()) throw;
    }
  }
}

std::unique_ptr<Socket> dial(const Url& server, const ClientOptions& options, const TlsContext* tls,
                             const os::CancelScope& scope, Protocols offered) {
  const std::optional<Url>& proxy = options.proxy;
  const std::string first_hop = proxy ? "the proxy " + proxy->authority() : server.authority();
  auto socket =
      connection_step("cannot connect to " + first_hop, scope, options.connect_timeout,
                      [&](const os::CancelScope& step) { return connect(proxy ? *proxy : server, step); });

  const auto secure = [&](const std::string& peer, TlsSession session) {
    connection_step("cannot start TLS with " + peer, scope, options.handshake_timeout,
                    [&](const os::CancelScope& step) { socket->start_tls(std::move(session), step); });
  };
  if (proxy) {
    if (proxy->scheme == "https") secure(first_hop, tls->session(proxy->host, false));
    connection_step(concat("cannot reach ", server.authority(), " through ", first_hop), scope,
                    options.connect_timeout,
                    [&](const os::CancelScope& step) { open_tunnel(*socket, *proxy, server, step); });
  }
  if (server.scheme == "https") {
    secure(server.authority(),
           tls->session(options.server_name.empty() ? server.host : options.server_name, true, offered));
  }
  return socket;
}

}  // namespace davit::net
