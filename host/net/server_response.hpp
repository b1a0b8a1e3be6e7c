#pragma once

#include "net/route.hpp"

#include <string>

namespace davit::net {

/// A response whose body is only the words for its status.
ServerResponse plain_refusal(int status);

/// The bytes to send. A response that cannot be sent as it is becomes a 500.
std::string serialize(const ServerResponse& response, bool with_body, bool keep_alive);

/// The route's answer, or a 500 that reveals nothing if it throws.
ServerResponse answer_or_fail(Route& route, const ServerRequest& request, os::Instant deadline);

}  // namespace davit::net
