#pragma once

#include "net/route.hpp"

#include <optional>

namespace davit::net {

/// Reads one request from a blocking socket, for a server that has a thread for each connection and whose
/// clients do not pipeline. Returns nothing if the connection ends or the request is malformed.
std::optional<ServerRequest> read_request(int socket);

}  // namespace davit::net
