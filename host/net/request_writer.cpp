#include "net/request_writer.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::net {

bool is_safe(const Request& request) {
  return request.method == "GET" || request.method == "HEAD";
}

std::string serialize(const Request& request, std::string_view host) {
  const auto visible = [](char c) { return c > ' ' && c < '\x7f' && c != '#'; };
  if (!is_token(request.method))
    throw Error(Code::Invalid, concat(quote(request.method), " is not a method"));
  if (!request.target.starts_with('/') || !std::ranges::all_of(request.target, visible)) {
    throw Error(Code::Invalid, "the path must begin with \"/\" and be percent-encoded");
  }
  std::size_t size = request.target.size() + host.size() + request.body.size() + 80;
  for (const auto& [name, value] : request.headers) {
    if (same_header(name, "Host") || same_header(name, "Content-Length") ||
        same_header(name, "Transfer-Encoding")) {
      throw Error(Code::Invalid, concat("the ", name, " header is set by the client and must not be given"));
    }
    size += name.size() + value.size() + 4;
  }

  std::string wire;
  wire.reserve(size);
  wire.append(request.method).append(" ").append(request.target).append(" HTTP/1.1\r\n");
  wire.append("Host: ").append(host).append("\r\n");
  append_headers(wire, request.headers);
  if (!is_safe(request) || !request.body.empty())
    wire += concat("Content-Length: ", request.body.size(), "\r\n");
  wire.append("\r\n").append(request.body);
  return wire;
}

}  // namespace davit::net
