#include "integration/router/client.hpp"

#include <davit/text.hpp>

#include <ostream>

namespace davit::test {

std::ostream& operator<<(std::ostream& stream, const RouterReply& reply) {
  return stream << reply.status << ' ' << reply.body;
}

void RouterClient::send(const Headers& headers, std::string_view line, std::string_view body) {
  std::string request = concat(line, " HTTP/1.1\r\nHost: router.test\r\n");
  for (const auto& [name, value] : headers) request += concat(name, ": ", value, "\r\n");
  if (!body.empty()) request += concat("Content-Length: ", body.size(), "\r\n");
  wire.write(concat(request, "\r\n", body));
}

RouterReply RouterClient::receive() {
  const auto head = wire.read_until("\r\n\r\n");
  if (!head) return {};
  RouterReply reply{.status = std::stoi(head->substr(head->find(' '))), .head = lower_case(*head)};
  constexpr std::string_view length = "\r\ncontent-length:";
  if (const std::size_t at = reply.head.find(length); at != std::string::npos)
    reply.body = wire.read(std::stoul(reply.head.substr(at + length.size())));
  return reply;
}

}  // namespace davit::test
