#pragma once

#include "listeners/message_writer.hpp"
#include "listeners/port.hpp"
#include "support/scripted_server.hpp"
#include "support/tcp_connection.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <mutex>
#include <string>
#include <vector>

namespace davit::listeners {

using namespace std::chrono_literals;
using test::eventually;
using test::TcpConnection;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

/// Returns a request with no body.
inline std::string get(std::string_view target, std::string_view more_headers = {}) {
  return concat("GET ", target, " HTTP/1.1\r\nHost: front\r\n", more_headers, "\r\n");
}

/// Reads one response that has a Content-Length, and returns it as "STATUS BODY".
inline std::string read_response(TcpConnection& connection) {
  const std::string head = connection.read_until("\r\n\r\n").value_or("");
  const std::size_t length = head.find("Content-Length: ");
  if (length == std::string::npos) return "no length in: " + head;
  return concat(head.substr(9, 4), connection.read(std::stoul(head.substr(length + 16))));
}

inline std::string read_to_end(TcpConnection& connection) {
  return connection.read(std::string::npos);
}

/// A port on the loopback address, which records how its requests ended.
class PortTest : public testing::Test {
 protected:
  using Decide = std::function<Decision(Request&)>;

  /// Replaces the handler. It can be called after the test's body has ended, so it must not refer to
  /// variables of that body unless the test resets `attachment` first.
  void serve(Decide decide, PortOptions options = {}, bool never_blocks = true) {
    attachment = {};
    const auto ended = [this](const Request& request, int status) {
      const std::scoped_lock lock(mutex_);
      ends_.push_back(concat(request.head.target, " ", status));
    };
    attachment = port.attach(
        std::move(options),
        {never_blocks,
         [decide = std::move(decide)](Request& request, const os::CancelScope&) { return decide(request); },
         ended});
  }

  /// Forwards each request to the backend. If that fails, the answer is a 502 with the number of the stage.
  void proxy_to(std::uint16_t backend, os::Duration timeout = 30s, PortOptions options = {}) {
    serve(
        [=](Request& request) -> Decision {
          if (request.stage != Stage::Arrived && request.stage != Stage::Released)
            return failed(request.stage);
          return forward_to(request, backend, {}, timeout);
        },
        std::move(options));
  }

  static Forward forward_to(const Request& request, std::uint16_t backend, std::string_view identity = {},
                            os::Duration timeout = 30s) {
    Forward forward = make_forward(request, {.ip = "127.0.0.1", .port = backend, .identity = identity});
    forward.timeout = timeout;
    return forward;
  }

  static Answer failed(Stage stage) { return {.status = 502, .body = concat(static_cast<int>(stage))}; }
  static std::string response_after(Stage stage) { return "502 " + failed(stage).body; }

  [[nodiscard]] TcpConnection connect() const { return TcpConnection::connect(port.number()); }

  /// Sends the bytes on a new connection, and returns the first response.
  [[nodiscard]] std::string ask(std::string_view bytes) const {
    TcpConnection connection = connect();
    connection.write(bytes);
    return read_response(connection);
  }

  /// Returns "TARGET STATUS" for each request that has ended.
  std::vector<std::string> ends() {
    const std::scoped_lock lock(mutex_);
    return ends_;
  }

  testing::AssertionResult holds(std::size_t count) {
    return eventually([&] { return port.statistics().held; }, count);
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> ends_;

 protected:
  Port port{"test", {.host = "127.0.0.1"}};
  os::Cleanup attachment;
};

}  // namespace davit::listeners
