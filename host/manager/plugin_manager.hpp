#pragma once

#include "bridge/instance.hpp"
#include "manager/plugin_set.hpp"
#include "os/cancel_scope.hpp"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace davit::manager {

/// Starts, replaces and stops the running plugins. Only `for_each` is thread-safe.
class PluginManager {
 public:
  using Instances = std::list<bridge::Instance>;

  /// `stop_timeout` limits each plugin's stop callback.
  PluginManager(PluginSet& plugins, bridge::Services& services, os::Duration stop_timeout);
  ~PluginManager();

  /// Throws if a plugin's start fails.
  void start(const os::CancelScope& scope);

  /// Makes `wanted` the running plugins, and leaves unchanged ones running. If one fails to start, the
  /// previous plugins are started again and the failure is thrown. Returns the names of the plugins that
  /// would not stop, and so were not replaced.
  std::vector<std::string> replace(Instances wanted, const os::CancelScope& scope);

  /// Call this about once a second. It restarts each plugin that has lost its Lease. Returns whether a plugin
  /// has ended that `replace` could start again.
  bool supervise(const os::CancelScope& scope);

  /// Stops the plugins that match, and leaves the others running. Returns whether it has stopped any.
  bool remove_if(const std::function<bool(const bridge::Instance&)>& matches, const os::CancelScope& scope);

  /// Cancels reconciles and tasks, and waits for them.
  void drain();
  void stop();

  /// Any thread may call this.
  void for_each(const std::function<void(bridge::Instance&)>& visit);

 private:
  struct PluginSwap {
    std::vector<bridge::Instance*> leaving;
    std::vector<std::string> stuck;
    std::vector<os::Cleanup> paused_webhooks;
  };

  PluginSwap begin_swap(Instances& wanted, const os::CancelScope& scope);
  Instances retire(const std::vector<bridge::Instance*>& leaving);
  void restore(const Instances& retired, const os::CancelScope& scope);
  void restart(bridge::Instance& instance, const os::CancelScope& scope);
  void add_to_running(Instances& started);
  void sort_running(const std::vector<std::string>& order);
  void allow_removed_webhooks(const Instances& retired, const Instances& wanted);
  void forget_crashes_of_others();
  void keep_for(os::Duration time, std::shared_ptr<void> thing);

  Instances& running_;
  bridge::Services& services_;
  const os::Duration stop_timeout_;
  // The owning thread takes this to change the list, and other threads take it to read the list.
  std::mutex mutex_;
  std::multimap<os::Instant, std::shared_ptr<void>> kept_;
};

}  // namespace davit::manager
