#pragma once

#include "net/client.hpp"
#include "net/socket.hpp"

#include <memory>
#include <string>
#include <vector>

namespace davit::net {

/// Runs one step of connecting with its own timeout, and puts `failure` before the message of any error.
template <class Step>
auto connection_step(const std::string& failure, const os::CancelScope& scope, os::Duration limit,
                     Step step) {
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

/// Returns a connection to the first address that accepts one. `addresses` must not be empty.
std::unique_ptr<Socket> connect_to_any(const std::vector<Address>& addresses, const os::CancelScope& scope);

/// Returns a connection to `server` that is ready for HTTP: through the proxy if there is one, and with TLS
/// for https. `tls` may be null if neither URL is https. `offered` applies to the server, and not to the
/// proxy.
std::unique_ptr<Socket> dial(const Url& server, const ClientOptions& options, const TlsContext* tls,
                             const os::CancelScope& scope, Protocols offered = Protocols::Http1);

}  // namespace davit::net
