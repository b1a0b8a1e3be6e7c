#pragma once

#include "net/client.hpp"

#include <string>
#include <string_view>

namespace davit::net {

/// Returns whether the request is a GET or a HEAD, and so can be sent twice.
bool is_safe(const Request& request);

/// Returns the request as HTTP/1.1. The headers and the body are in one string, so that a small request takes
/// one write and one packet. Throws `Code::Invalid` unless the method, the target and the headers are valid.
std::string serialize(const Request& request, std::string_view host);

}  // namespace davit::net
