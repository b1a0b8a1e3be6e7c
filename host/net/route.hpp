#pragma once

#include "net/message.hpp"
#include "os/cancel_scope.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace davit::os {
class ThreadPool;
}

namespace davit::net {

struct ServerRequest {
  std::string method;
  /// The percent-decoded path, without the query.
  std::string path;
  /// This is percent-decoded.
  Fields query;
  Fields headers;
  std::string body;
  /// The client's IP address, without a port. An IPv4 client of a dual-stack server is shown as IPv4.
  std::string peer;

  /// Returns the first query parameter of that name, or null.
  [[nodiscard]] const std::string* parameter(std::string_view name) const noexcept;
};

struct ServerResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  Fields headers;
};

/// Handles some of a server's requests. Every method except `answer` runs on the server's I/O thread, and
/// must not block.
class Route {
 public:
  struct Limits {
    std::size_t body_bytes = 0;
    /// The time allowed between receiving the whole request and responding.
    os::Duration time = os::Duration::max();
  };
  enum class RequestError : std::uint8_t {
    TooLarge,  ///< The body was over the limit, and was not read.
    TimedOut,  ///< `answer` has not returned in time, or too many requests are waiting for it.
  };

  virtual ~Route() = default;

  /// Returns the limits for a request whose body has not been read yet.
  [[nodiscard]] virtual Limits limits(const ServerRequest& head) const = 0;
  [[nodiscard]] virtual os::ThreadPool& pool() const = 0;
  /// Runs on `pool()`. An exception is logged and becomes a 500.
  virtual ServerResponse answer(const ServerRequest& request, os::Instant deadline) = 0;
  /// Returns the response to send when `answer` could not be used.
  virtual ServerResponse error_response(const ServerRequest& request, RequestError error) = 0;
  /// Is called with the status of each response that is sent.
  virtual void answered(int /*status*/) {}
};

}  // namespace davit::net
