#pragma once

#include "api/request.hpp"
#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What an answer from the API server means, as pure functions.
namespace davit::api {

/// The cause in the error for an answer that is not a Status, and so may come from a proxy.
inline constexpr std::string_view not_a_status = "UnexpectedServerResponse";

/// The error for an answer that is not a 2xx. If the body is no Status, as with a proxy's HTML, one is made
/// up from the HTTP code. Its reason is then never NotFound, AlreadyExists or Conflict.
Error refusal(Method method, const net::Response& response);

/// How long to wait before sending again a request that was refused, or none if it must not be.
std::optional<os::Duration> retry_wait(const net::Response& response, const Error& refusal,
                                       os::Duration when_unstated);

/// The texts with code 299 in the value of a Warning header, up to the first thing that is malformed.
std::vector<std::string> parse_warnings(std::string_view header);

}  // namespace davit::api
