#pragma once

#include <davit/json.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace davit::test {

/// Answers as an Atomix broker and driver do, and opens a port for each agent that it is asked to start.
class FakeAtomix {
 public:
  struct Call {
    std::string method;
    int port = 0;
    /// As protobuf prints it, with bytes in base64.
    Json request;
  };
  /// Sees each call before it is answered, and returns a gRPC code to refuse it with, or 0.
  using Hook = std::function<int(const Call&)>;

  FakeAtomix(std::string ip, const std::vector<int>& ports);
  ~FakeAtomix();

  void set_hook(Hook hook);
  /// Loses its agents and proxies, as by a restart.
  void forget();

  /// Those since the last `clear`, in order of arrival.
  [[nodiscard]] std::vector<Call> calls() const;
  [[nodiscard]] std::vector<std::string> methods() const;
  void clear();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::test
