#include "net/tunnel.hpp"

#include "net/basic_authorization.hpp"
#include "net/response_reader.hpp"

#include <davit/text.hpp>

#include <array>

namespace davit::net {
namespace {

[[noreturn]] void throw_unreachable(std::string_view cause) {
  throw Error(Code::Unreachable, std::string(cause));
}

void tunnel_by_connect(Socket& socket, const Url& proxy, const Url& server, const os::CancelScope& scope) {
  Fields headers{{"Host", server.authority()}};
  if (!proxy.user.empty())
    headers.emplace_back("Proxy-Authorization", basic_authorization(proxy.user, proxy.password));
  std::string request = concat("CONNECT ", server.authority(), " HTTP/1.1\r\n");
  append_headers(request, headers);
  socket.write(request + "\r\n", scope);

  const int status = ResponseReader(socket, false).read_head(scope).status;
  if (status / 100 != 2) throw_unreachable(trim(concat("it answered ", status, " ", status_text(status))));
}

/// The client side of SOCKS5 (RFC 1928), with password authentication (RFC 1929).
class Socks {
 public:
  Socks(Socket& socket, const os::CancelScope& scope) : socket_(socket), scope_(scope) {}

  void log_in(const Url& proxy) {
    const std::string methods =
        proxy.user.empty() ? std::string{anonymous} : std::string{anonymous, by_password};
    socket_.write(version + counted(methods), scope_);
    const char method = read_reply();
    if (methods.find(method) == std::string::npos) throw_unreachable("it accepts none of our ways to log in");
    if (method == anonymous) return;
    socket_.write(password_version + counted(proxy.user) + counted(proxy.password), scope_);
    if (read(2)[1] != succeeded) throw_unreachable("it refused the name and password");
  }

  void connect(const Url& server) {
    std::string request{version, connect_command, reserved};
    const auto ip = parse_ip(server.host);
    request += ip ? (ip->size() == 4 ? ipv4 : ipv6) + *ip : domain_name + counted(server.host);
    request += {static_cast<char>(server.port >> 8U), static_cast<char>(server.port & 0xffU)};
    socket_.write(request, scope_);

    if (const char outcome = read_reply(); outcome != succeeded) throw_unreachable(explain(outcome));
    // The rest of the reply is the proxy's own address and port, which are skipped.
    const char type = read(2)[1];
    if (type == domain_name) {
      read(static_cast<unsigned char>(read(1)[0]) + 2U);
    } else {
      read((type == ipv4 ? 4U : 16U) + 2U);
    }
  }

 private:
  static constexpr char version = 5, password_version = 1, reserved = 0, succeeded = 0;
  static constexpr char anonymous = 0, by_password = 2, connect_command = 1;
  static constexpr char ipv4 = 1, domain_name = 3, ipv6 = 4;

  static std::string counted(const std::string& text) {
    if (text.size() > 255)
      throw Error(Code::Invalid, "SOCKS5 allows 255 bytes for a host, a name or a password");
    return static_cast<char>(text.size()) + text;
  }

  static std::string explain(char outcome) {
    constexpr std::array<std::string_view, 6> causes{"it failed",
                                                     "its rules forbid the connection",
                                                     "the network is unreachable",
                                                     "the host is unreachable",
                                                     "the connection was refused",
                                                     "the connection timed out"};
    const std::size_t code = static_cast<unsigned char>(outcome);
    return code <= causes.size() ? std::string(causes[code - 1]) : concat("it answered with error ", code);
  }

  /// Reads the first two bytes of a reply, checks the version, and returns the second byte.
  char read_reply() {
    const std::string reply = read(2);
    if (reply[0] != version) throw_unreachable("it does not speak SOCKS5");
    return reply[1];
  }

  std::string read(std::size_t count) {
    std::string bytes(count, '\0');
    for (std::span<char> rest(bytes); !rest.empty();) {
      const std::size_t arrived = socket_.read(rest, scope_);
      if (arrived == 0) throw ConnectionLost("the connection was closed");
      rest = rest.subspan(arrived);
    }
    return bytes;
  }

  Socket& socket_;
  const os::CancelScope& scope_;
};

}  // namespace

void open_tunnel(Socket& socket, const Url& proxy, const Url& server, const os::CancelScope& scope) {
  if (proxy.scheme != "socks5") return tunnel_by_connect(socket, proxy, server, scope);
  Socks socks(socket, scope);
  socks.log_in(proxy);
  socks.connect(server);
}

}  // namespace davit::net
