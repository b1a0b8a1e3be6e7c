#pragma once

#include "os/cancel_scope.hpp"
#include "os/process.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace davit::api {

struct ExecOptions {
  std::string api_version = "client.authentication.k8s.io/v1";
  os::Command command;
  /// This is added to the error if the program is not installed.
  std::string install_hint;
  /// This is passed to the plugin as `spec.cluster`, unless it is null.
  Json cluster;
  os::Duration timeout = std::chrono::seconds(60);
};

/// The output of an exec plugin: a token, a certificate and its key in PEM, or all three.
struct ExecCredential {
  std::string token;
  std::string certificates;
  std::string key;
  Time expiry = Time::max();
  /// A later run of the same plugin has a higher serial.
  std::uint64_t serial = 0;
};

/// Parses an exec plugin's output. Throws `Error` without quoting the output.
ExecCredential parse_exec_credential(std::string_view output, std::string_view api_version);

/// A kubeconfig's exec credential plugin, with the last credential that it issued. This class is thread-safe.
class ExecPlugin {
 public:
  /// The constructor does not run the program.
  explicit ExecPlugin(ExecOptions options);

  /// Returns the cached credential, or runs the program if there is none or it has expired. Concurrent
  /// callers share one run and its failure. The run has its own thread, so that it goes on when a caller
  /// times out.
  std::shared_ptr<const ExecCredential> credential(const os::CancelScope& scope);

  /// Forgets a credential that got a 401, unless a newer one has already replaced it.
  void reject(const std::shared_ptr<const ExecCredential>& rejected);

  [[nodiscard]] const ExecOptions& options() const noexcept { return options_; }

 private:
  struct Run;

  [[nodiscard]] ExecCredential execute(const os::CancelScope& scope) const;
  void start_run();

  const ExecOptions options_;
  std::mutex mutex_;
  std::condition_variable_any finished_;
  std::shared_ptr<const ExecCredential> cached_;
  /// This is null unless the program is running.
  std::shared_ptr<Run> run_;
  std::uint64_t runs_ = 0;
  std::jthread runner_;
};

}  // namespace davit::api
