#include "net/server_response.hpp"

#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::net {
namespace {

std::string serialize_head(const ServerResponse& response, bool has_content, bool keep_alive) {
  if (response.status < 200 || response.status > 599) {
    throw Error(Code::Invalid, concat(response.status, " is not the status of a final response"));
  }
  std::string head = concat("HTTP/1.1 ", response.status, " ", status_text(response.status), "\r\n");
  append_headers(head, response.headers);
  if (has_content) {
    append_headers(
        head, {{"Content-Type", response.content_type}, {"Content-Length", concat(response.body.size())}});
  }
  head += keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
  return head;
}

}  // namespace

const std::string* ServerRequest::parameter(std::string_view name) const noexcept {
  const auto found = std::ranges::find(query, name, &Fields::value_type::first);
  return found == query.end() ? nullptr : &found->second;
}

ServerResponse plain_error(int status) {
  return {.status = status, .body = concat(status_text(status), "\n")};
}

std::string serialize(const ServerResponse& response, bool with_body, bool keep_alive) {
  const bool has_content = response.status != 204 && response.status != 304;
  try {
    std::string wire = serialize_head(response, has_content, keep_alive);
    if (has_content && with_body) wire += response.body;
    return wire;
  } catch (const Error& error) {
    log::error("cannot send a response", {{"error", error.what()}});
    return serialize(plain_error(500), with_body, keep_alive);
  }
}

ServerResponse answer_or_fail(Route& route, const ServerRequest& request, os::Instant deadline) {
  try {
    return route.answer(request, deadline);
  } catch (const std::exception& error) {
    log::error("a request's handler failed", {{"path", request.path}, {"error", error.what()}});
  } catch (...) {
    log::error("a request's handler failed", {{"path", request.path}});
  }
  return plain_error(500);
}

}  // namespace davit::net
