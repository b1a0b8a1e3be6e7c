#pragma once

#include "bridge/account.hpp"
#include "bridge/declarations.hpp"
#include "bridge/library.hpp"
#include "bridge/namespace_series.hpp"
#include "config/config.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace davit::bridge {

struct Services;

/// One configured plugin, which owns all that the plugin registers. Its life is: construct (setup),
/// `start`, `cancel`, `drain`, `stop`, destroy. Each step takes any earlier ending step that was skipped.
class Instance {
 public:
  /// For requests that run beside the callback that started them.
  static constexpr std::size_t request_threads = 32;

  enum class State : std::uint8_t {
    Stopped,
    Running,
    /// It has crashed the host too often: none of its code runs, and its webhooks fail.
    Quarantined,
    /// It has been cancelled, and still serves its webhooks.
    Stopping,
  };

  /// Runs the plugin's setup, which needs no cluster. Throws `Code::Invalid` if that fails.
  Instance(Library library, config::Plugin config);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  [[nodiscard]] const std::string& name() const noexcept { return config_.name; }
  [[nodiscard]] std::string_view version() const noexcept;
  [[nodiscard]] const config::Plugin& config() const noexcept { return config_; }
  [[nodiscard]] const Library& library() const noexcept { return library_; }
  /// The same for instances with the same name, code and config.
  [[nodiscard]] const std::string& fingerprint() const noexcept { return fingerprint_; }
  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }
  [[nodiscard]] bool needs_leadership() const;
  /// Whether it has a metric whose series must be removed when their namespace is deleted.
  [[nodiscard]] bool keeps_series_by_namespace() const;

  /// Opens its caches and starts its controllers, or puts it in quarantine. `scope` bounds the plugin's own
  /// start, whose failure is thrown.
  void start(Services& services, const os::CancelScope& scope);
  /// Takes no more keys, and cancels its reconciles and tasks.
  void cancel();
  /// Waits for them. Returns false if the scope ends first.
  bool drain(const os::CancelScope& scope = {});
  /// Runs the plugin's stop, and lets go of its webhooks, caches and metrics.
  void stop(const os::CancelScope& scope);

  /// Does what is due about once a second: it reports reconciles that overrun, retries mappers, and removes
  /// the series of deleted namespaces. It cancels an instance in quarantine when an object that it crashed on
  /// has changed, so that it can be tried again.
  void supervise();

  // Safe from any thread.
  [[nodiscard]] State state() const;
  /// Runs `look`, during which the instance neither starts nor stops. What its declarations have only while
  /// it runs may be read unless the state is Stopped.
  void inspect(const std::function<void(State)>& look) const;
  /// Holding these keeps its caches filled.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> informers() const;
  /// The part of those that it has asked for at run time.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> run_time_informers() const;

  // For the ABI's tables.
  [[nodiscard]] Declarations& declarations() noexcept { return declarations_; }
  [[nodiscard]] Services& services() const noexcept { return *services_; }
  [[nodiscard]] Account& account() noexcept { return account_; }
  [[nodiscard]] os::ThreadPool& request_pool() noexcept { return request_pool_; }
  /// The API server waits for a review, so a review's requests never queue behind those of reconciles.
  [[nodiscard]] os::ThreadPool& review_request_pool() noexcept { return review_request_pool_; }
  /// Throws `Code::Cancelled` once the instance is stopping.
  void spawn(std::string name, std::function<void(const os::CancelScope&)> task);

 private:
  void open();
  std::vector<cache::Informer::Handler> handlers_of(const davit_cache* cache, const davit_cache_group* group);
  void connect();
  bool wait_until_runnable(davit_controller& controller, const os::CancelScope& scope);
  void serve_webhooks();
  void enter_quarantine();
  bool has_a_culprit_changed();
  void set_state(State state);

  const config::Plugin config_;
  const Library library_;
  const std::string fingerprint_;
  Account account_;
  Declarations declarations_;
  void* self_ = nullptr;

  Services* services_ = nullptr;
  bool started_ = false;
  mutable std::mutex state_mutex_;
  State state_ = State::Stopped;
  /// In quarantine: the objects that it crashed on, as first seen.
  std::map<std::pair<std::string, Key>, std::string> culprits_;
  std::vector<os::Cleanup> registrations_;
  std::optional<NamespaceSeries> namespace_series_;
  std::stop_source stop_;
  std::mutex starting_;  // Holds back tasks until the plugin's start has returned.
  std::mutex spawning_;
  os::ThreadGroup tasks_;
  os::ThreadPool request_pool_;
  os::ThreadPool review_request_pool_;
};

}  // namespace davit::bridge
