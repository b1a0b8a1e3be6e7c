#pragma once

#include "bridge/field_warnings.hpp"
#include "bridge/handles.hpp"
#include "bridge/library.hpp"
#include "bridge/namespace_follower.hpp"
#include "bridge/namespace_series.hpp"
#include "bridge/plugin_usage.hpp"
#include "client/cluster_client.hpp"
#include "config/config.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"
#include "os/threads.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace davit::leaderelection {
class PluginLease;
}

namespace davit::bridge {

struct Services;

/// One configured plugin, together with everything that it registers. Its life cycle is: construct (which
/// runs setup), `start`, `cancel`, `drain`, `stop`, destroy. Each of the last four also runs the ones before
/// it that were skipped.
class Instance {
 public:
  /// The number of threads that one namespace may use for requests that run concurrently with the callback
  /// that started them.
  static constexpr std::size_t request_threads = 32;

  enum class State : std::uint8_t {
    Stopped,
    Running,
    /// The plugin has crashed the host too often. None of its code runs, and its webhooks fail.
    Quarantined,
    /// The plugin has been cancelled, but still serves its webhooks and listeners.
    Stopping,
  };

  /// Runs the plugin's setup, which needs no cluster. Throws `Code::Invalid` if that fails.
  Instance(Library library, config::Plugin config);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  [[nodiscard]] const std::string& name() const noexcept { return config_.name; }
  [[nodiscard]] const std::string& version() const noexcept { return declarations_.version; }
  [[nodiscard]] const config::Plugin& config() const noexcept { return config_; }
  [[nodiscard]] const Library& library() const noexcept { return library_; }
  /// Returns a hash that is the same for instances with the same name, code and config.
  [[nodiscard]] const std::string& fingerprint() const noexcept { return declarations_.fingerprint; }
  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }

  /// Opens the plugin's caches and starts its controllers, or puts it in quarantine. `scope` limits the
  /// plugin's own start callback, whose failure is thrown.
  void start(Services& services, const os::CancelScope& scope);
  /// Stops starting reconciles, and cancels the running reconciles and tasks.
  void cancel();
  /// Waits for the reconciles and tasks to end. Returns false if the scope ends first.
  bool drain(const os::CancelScope& scope = {});
  /// Runs the plugin's stop callback, and releases its webhooks, listeners, caches and metrics.
  void stop(const os::CancelScope& scope);

  /// Call this about once a second. It reports reconciles that have timed out, retries mappers, enqueues the
  /// keys of namespaces that are no longer forbidden, lets namespaces join and leave, and removes the series
  /// of deleted namespaces. It cancels a quarantined instance once an object that it crashed on has changed,
  /// so that the plugin can be started again.
  void supervise();

  // Any thread may call the methods below.
  [[nodiscard]] State state() const;
  /// Runs `look` while keeping the instance from starting or stopping. Unless the state is Stopped, `look`
  /// may read the running caches and controllers in `handles()`.
  void inspect(const std::function<void(State)>& look) const;
  /// Returns all informers of the plugin. Holding the pointers keeps them running and synced.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> informers() const;
  /// Returns only the informers that the plugin has asked for at run time.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> dynamic_informers() const;
  /// Returns the plugin's own Lease, or null if it has none or has not started. An instance runs for one term
  /// on it, and cancels itself when that is lost.
  [[nodiscard]] leaderelection::PluginLease* lease() const noexcept { return lease_.get(); }

  // The methods below are for the ABI's tables.
  /// Use `davit_call::declaring` instead, which checks that the plugin is in its setup.
  [[nodiscard]] Declarations& declarations_in_setup() noexcept { return declarations_; }
  [[nodiscard]] Handles& handles() noexcept { return handles_; }
  [[nodiscard]] const Handles& handles() const noexcept { return handles_; }
  /// Returns the client for the plugin's requests. It enforces the plugin's RBAC rules, and counts its calls.
  [[nodiscard]] client::ClusterClient& client() const noexcept { return *client_; }
  /// Returns the same client without those wrappers, for requests that the host makes on the plugin's
  /// behalf.
  [[nodiscard]] client::ClusterClient& unchecked_client() const noexcept { return *unchecked_client_; }
  [[nodiscard]] Services& services() const noexcept { return *services_; }
  [[nodiscard]] PluginUsage& usage() noexcept { return usage_; }
  [[nodiscard]] FieldWarnings& field_warnings() noexcept { return field_warnings_; }
  [[nodiscard]] os::ThreadPool& request_pool() noexcept { return request_pool_; }
  /// The API server is waiting during an admission request, so a webhook's requests have their own threads
  /// and never queue behind those of reconciles.
  [[nodiscard]] os::ThreadPool& admission_request_pool() noexcept { return admission_request_pool_; }
  /// Runs `task` on its own thread. Throws `Code::Cancelled` once the instance is stopping.
  void spawn(std::string name, std::function<void(const os::CancelScope&)> task);

 private:
  void open();
  std::vector<cache::Informer::Handler> handlers_of(const davit_cache* cache, const davit_cache_group* group);
  void subscribe();
  void start_controllers();
  controller::Result reconcile_if_selected(davit_controller& controller,
                                           const controller::WorkQueue::Item& item,
                                           const os::CancelScope& scope);
  bool wait_until_runnable(davit_controller& controller, const os::CancelScope& scope);
  bool wait_for_new_lists(davit_controller& controller, os::Instant since, const os::CancelScope& scope);
  void run_leading_actions(const os::CancelScope& scope);
  void serve_webhooks();
  void enter_quarantine();
  bool has_object_changed_since_crash();
  void set_state(State state);

  const config::Plugin config_;
  const Library library_;
  PluginUsage usage_;
  FieldWarnings field_warnings_;
  Declarations declarations_;
  Handles handles_;
  void* self_ = nullptr;

  Services* services_ = nullptr;
  std::shared_ptr<leaderelection::PluginLease> lease_;
  std::optional<std::stop_callback<std::function<void()>>> on_loss_of_lease_;
  std::atomic<bool> is_starting_ = false;
  std::shared_ptr<client::ClusterClient> unchecked_client_;
  std::shared_ptr<client::ClusterClient> client_;
  bool started_ = false;
  mutable std::mutex state_mutex_;
  State state_ = State::Stopped;
  /// In quarantine, the state in which each object that the plugin crashed on was first seen.
  std::map<std::pair<std::string, Key>, std::string> crashed_objects_;
  std::vector<os::Cleanup> cleanups_;
  std::optional<NamespaceSeries> namespace_series_;
  /// This exists only with `cluster.namespaceSelector`.
  std::optional<NamespaceFollower> namespace_follower_;
  std::stop_source stop_;
  // Tasks wait for this, so that none runs before the plugin's start callback has returned.
  std::mutex start_mutex_;
  std::mutex spawn_mutex_;
  os::ThreadGroup tasks_;
  os::ThreadPool request_pool_;
  os::ThreadPool admission_request_pool_;
};

}  // namespace davit::bridge
