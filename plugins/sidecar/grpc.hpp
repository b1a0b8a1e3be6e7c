// A client for unary gRPC calls over cleartext HTTP/2, whose responses carry nothing but their status.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace sidecar::grpc {

/// A server may answer with others too.
enum class Code : std::uint8_t {
  Ok = 0,
  Cancelled = 1,
  Unknown = 2,
  DeadlineExceeded = 4,
  NotFound = 5,
  AlreadyExists = 6,
  Internal = 13,
  Unavailable = 14,
};

struct Status {
  Code code = Code::Ok;
  /// Valid UTF-8 of at most 512 bytes.
  std::string message;

  [[nodiscard]] bool ok() const { return code == Code::Ok; }
  /// Such as "NOT_FOUND: no such agent".
  [[nodiscard]] std::string to_string() const;
};

struct Target {
  /// IPv4 or IPv6. A host name is refused.
  std::string ip;
  std::int64_t port = 0;

  /// "IP:PORT", with IPv6 in brackets.
  [[nodiscard]] std::string authority() const;
};

struct Request {
  /// "/PACKAGE.SERVICE/METHOD".
  std::string path;
  /// An encoded protobuf message.
  std::string message;
};

/// Makes the call on a connection of its own. It ends early when `cancellation_fd` turns readable, and
/// after 64 KiB from the server. Every failure is a status.
Status call(const Target& target, const Request& request, std::chrono::milliseconds timeout,
            int cancellation_fd = -1);

}  // namespace sidecar::grpc
