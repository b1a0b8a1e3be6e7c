#pragma once

#include "net/route.hpp"

#include <string>

namespace davit::net {

/// Returns a response whose body is only the reason phrase of its status.
ServerResponse plain_error(int status);

/// Returns the bytes to send. A response with an invalid status or header becomes a 500.
std::string serialize(const ServerResponse& response, bool with_body, bool keep_alive);

/// Returns the route's response. If the route throws, returns a 500 that reveals nothing about the error.
ServerResponse answer_or_fail(Route& route, const ServerRequest& request, os::Instant deadline);

}  // namespace davit::net
