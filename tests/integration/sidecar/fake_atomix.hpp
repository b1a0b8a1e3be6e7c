#pragma once

#include <davit/json.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace davit::test {

/// A gRPC server that responds as an Atomix broker and driver do. It opens a port for each agent that it
/// starts.
class FakeAtomix {
 public:
  struct Call {
    std::string method;
    int port = 0;
    /// The request in protobuf's JSON form, which has bytes in base64.
    Json request;
  };
  /// Is called before each response. It returns a gRPC status code with which to fail the call, or 0.
  using Interceptor = std::function<int(const Call&)>;

  FakeAtomix(std::string ip, const std::vector<int>& ports);
  ~FakeAtomix();

  void intercept(Interceptor interceptor);
  /// Drops all agents and proxies, as a restart of the container would.
  void forget();

  /// Returns the calls since the last `clear`, in order of arrival.
  [[nodiscard]] std::vector<Call> calls() const;
  [[nodiscard]] std::vector<std::string> methods() const;
  void clear();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::test
