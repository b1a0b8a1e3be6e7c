#pragma once

#include "api/request.hpp"
#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Pure functions that interpret the API server's responses.
namespace davit::api {

/// The cause that marks an error whose response body was not a Status, and so may have come from a proxy.
inline constexpr std::string_view not_a_status = "UnexpectedServerResponse";

/// Returns the error for a response that is not a 2xx. If the body is not a Status, as with a proxy's HTML
/// page, one is built from the HTTP code. Its reason is then never NotFound, AlreadyExists or Conflict.
Error error_from_response(Method method, const net::Response& response);

/// Returns the error for a request that the host refuses itself, with the Status that an API server would
/// send.
Error status_error(int http_code, std::string_view reason, const std::string& message);

/// Returns whether the API server, or a proxy, rejected the request because it has too many. Those 429s are
/// plain text. A 429 with a Status is about one object, such as an eviction that a PodDisruptionBudget
/// forbids.
bool is_throttled(const net::Response& response);

/// Returns how long to wait before retrying a request that got an error response, or nothing if it must not
/// be retried.
std::optional<os::Duration> retry_wait(const net::Response& response, const Error& error,
                                       os::Duration when_unstated);

/// Returns the messages with code 299 in a Warning header. Parsing stops at the first malformed entry.
std::vector<std::string> parse_warnings(std::string_view header);

/// Returns whether a warning says that the API server has dropped an unknown or duplicate field.
bool is_field_warning(std::string_view warning);

}  // namespace davit::api
