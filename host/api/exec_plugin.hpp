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
  /// Shown if the program is missing.
  std::string install_hint;
  /// Given to the plugin as `spec.cluster`, unless it is null.
  Json cluster;
  os::Duration timeout = std::chrono::seconds(60);
};

/// A token, a certificate and its key in PEM, or all three.
struct ExecCredential {
  std::string token;
  std::string certificates;
  std::string key;
  Time expiry = Time::max();
  /// Higher for a later run of the same plugin.
  std::uint64_t serial = 0;
};

/// Reads a plugin's output. Throws `Error`, without quoting it.
ExecCredential parse_exec_credential(std::string_view output, std::string_view api_version);

/// A program that issues credentials, and the last one it issued. Safe from any thread.
class ExecPlugin {
 public:
  /// Does not run the program.
  explicit ExecPlugin(ExecOptions options);

  /// The credential, from a new run if there is none or it has expired. Callers share one run and its
  /// failure. The run has a thread of its own, so that it survives a caller who cannot wait for it.
  std::shared_ptr<const ExecCredential> credential(const os::CancelScope& scope);

  /// Forgets a credential that the server has refused, unless a newer one has already replaced it.
  void reject(const std::shared_ptr<const ExecCredential>& refused);

  [[nodiscard]] const ExecOptions& options() const noexcept { return options_; }

 private:
  struct Run;

  [[nodiscard]] ExecCredential execute(const os::CancelScope& scope) const;
  void start_run();

  const ExecOptions options_;
  std::mutex mutex_;
  std::condition_variable_any finished_;
  std::shared_ptr<const ExecCredential> cached_;
  /// Null unless the program is running.
  std::shared_ptr<Run> run_;
  std::uint64_t runs_ = 0;
  std::jthread runner_;
};

}  // namespace davit::api
