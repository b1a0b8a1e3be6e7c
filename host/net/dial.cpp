#include "net/dial.hpp"

#include "net/tunnel.hpp"

#include <davit/text.hpp>

namespace davit::net {
namespace {

/// Runs one step of connecting with its own timeout, and puts `failure` before the message of any error.
template <class Step>
auto attempt(const std::string& failure, const os::CancelScope& scope, os::Duration limit, Step step) {
  try {
    return step(scope.within(limit));
  } catch (const ConnectionLost& error) {
    throw ConnectionLost(error.within(failure).what());
  } catch (const Error& error) {
    // `Code::TimedOut` is reserved for the caller's own deadline, so the step's timeout becomes
    // `Code::Unreachable`.
    const bool gave_up = error.code() == Code::TimedOut && !scope.ended();
    throw Error(gave_up ? Code::Unreachable : error.code(), error.within(failure).what());
  }
}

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
                             const os::CancelScope& scope) {
  const std::optional<Url>& proxy = options.proxy;
  const std::string first_hop = proxy ? "the proxy " + proxy->authority() : server.authority();
  auto socket = attempt("cannot connect to " + first_hop, scope, options.connect_timeout,
                        [&](const os::CancelScope& step) { return connect(proxy ? *proxy : server, step); });

  const auto secure = [&](const std::string& peer, TlsSession session) {
    attempt("cannot start TLS with " + peer, scope, options.handshake_timeout,
            [&](const os::CancelScope& step) { socket->start_tls(std::move(session), step); });
  };
  if (proxy) {
    if (proxy->scheme == "https") secure(first_hop, tls->session(proxy->host, false));
    attempt(concat("cannot reach ", server.authority(), " through ", first_hop), scope,
            options.connect_timeout,
            [&](const os::CancelScope& step) { open_tunnel(*socket, *proxy, server, step); });
  }
  if (server.scheme == "https") {
    secure(server.authority(),
           tls->session(options.server_name.empty() ? server.host : options.server_name, true));
  }
  return socket;
}

}  // namespace davit::net
