#include "net/request_reader.hpp"

#include "net/url.hpp"

#include <sys/socket.h>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace davit::net {

std::optional<ServerRequest> read_request(int socket) {
  namespace http = boost::beast::http;
  constexpr std::size_t block_bytes = 16384;
  constexpr std::size_t max_body_bytes = std::size_t{16} << 20U;

  http::request_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(max_body_bytes);
  for (boost::beast::flat_buffer input; !parser.is_done();) {
    const ssize_t count = ::recv(socket, input.prepare(block_bytes).data(), block_bytes, 0);
    if (count <= 0) return std::nullopt;
    input.commit(static_cast<std::size_t>(count));
    boost::beast::error_code failure;
    input.consume(parser.put(input.data(), failure));
    if (failure && failure != http::error::need_more) return std::nullopt;
  }

  auto& message = parser.get();
  auto target = parse_target(message.target());
  if (!target) return std::nullopt;
  ServerRequest request{.method = message.method_string(),
                        .path = std::move(target->path),
                        .query = std::move(target->query),
                        .body = std::move(message.body())};
  for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
  return request;
}

}  // namespace davit::net
