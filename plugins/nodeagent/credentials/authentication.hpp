// Tries a kubeconfig's connection against the API server, apart from the host's own connection.
#pragma once

#include "nodeagent/credentials/kubeconfig.hpp"

#include <davit/context.hpp>

#include <string>
#include <string_view>

namespace nodeagent {

/// Throws unless the server responds, with any status, and the connection's CA verifies it.
void require_reachable(davit::Context& ctx, const Connection& connection);

/// Throws unless the API server authenticates the connection's client certificate. `own_path` is the API path
/// of an object that the certificate's user may read, and an anonymous user may not.
void require_authenticated(davit::Context& ctx, const Connection& connection, std::string_view own_path);

/// Returns whether the response to a GET of `own_path` shows that the API server took the client for `user`.
bool is_response_to_user(int status, std::string_view body, std::string_view user);

}  // namespace nodeagent
