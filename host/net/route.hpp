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
  /// Decoded, and without the query.
  std::string path;
  /// Decoded.
  Fields query;
  Fields headers;
  std::string body;
  /// The client's IP address, without a port. An IPv4 client of a dual-stack server reads as IPv4.
  std::string peer;

  /// The first query parameter of that name, or null.
  [[nodiscard]] const std::string* parameter(std::string_view name) const noexcept;
};

struct ServerResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  Fields headers;
};

/// How a server answers some of its requests. All but `answer` run on its I/O thread, and must be quick.
class Route {
 public:
  struct Limits {
    std::size_t body_bytes = 0;
    /// From the end of the request to its answer.
    os::Duration time = os::Duration::max();
  };
  enum class Trouble : std::uint8_t {
    TooLarge,  ///< The request has no body.
    Overdue,   ///< `answer` has not returned in time, or too many requests wait for it.
  };

  virtual ~Route() = default;

  /// `head` has no body yet.
  [[nodiscard]] virtual Limits limits(const ServerRequest& head) const = 0;
  [[nodiscard]] virtual os::ThreadPool& pool() const = 0;
  /// Runs on the pool. An exception is logged and becomes a 500.
  virtual ServerResponse answer(const ServerRequest& request, os::Instant deadline) = 0;
  /// What is sent in place of an answer.
  virtual ServerResponse excuse(const ServerRequest& request, Trouble trouble) = 0;
  /// Told of each response that is sent.
  virtual void answered(int /*status*/) {}
};

}  // namespace davit::net
