#pragma once

#include "grpc.hpp"

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sidecar::grpc {

/// Ends a call before the server has given its status.
struct Failure : std::runtime_error {
  Failure(Code cause, const std::string& message) : std::runtime_error(message), code(cause) {}

  Code code;
};

/// One request and its response as HTTP/2, with no I/O. Its functions throw `Failure`.
class Exchange {
 public:
  Exchange(const Target& target, const Request& request, std::chrono::milliseconds timeout);
  ~Exchange();

  /// What is to be sent now.
  std::string output();
  void input(std::string_view bytes);
  /// Nothing until the call is over.
  [[nodiscard]] std::optional<Status> status() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace sidecar::grpc
