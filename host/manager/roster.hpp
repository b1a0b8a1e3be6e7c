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

/// The plugins that are running, and the replacing of some by others. All but `for_each` is for one thread.
class Roster {
 public:
  using Instances = std::list<bridge::Instance>;

  /// `patience` is how long a plugin's stop may take.
  Roster(PluginSet& plugins, bridge::Services& services, os::Duration patience);
  ~Roster();

  /// Throws if a plugin's start fails.
  void start(const os::CancelScope& scope);

  /// Makes these the running plugins, leaving alone those that are unchanged. If one fails to start, those
  /// from before are started again, and the failure is thrown. Returns the plugins that would not stop, and
  /// so stay.
  std::vector<std::string> replace(Instances wanted, const os::CancelScope& scope);

  /// Call it about once a second. Returns whether a plugin has ended that `replace` could start again.
  bool supervise();

  /// Cancels reconciles and tasks, and waits for them.
  void drain();
  void stop();

  /// Safe from any thread.
  void for_each(const std::function<void(bridge::Instance&)>& visit);

 private:
  struct Handover {
    std::vector<bridge::Instance*> leaving;
    std::vector<std::string> stuck;
    std::vector<os::Cleanup> held_webhooks;
  };

  Handover begin_handover(Instances& wanted, const os::CancelScope& scope);
  Instances retire(const std::vector<bridge::Instance*>& leaving);
  void restore(const Instances& retired, const os::CancelScope& scope);
  void admit(Instances& started);
  void stand_in_for_removed_webhooks(const Instances& retired, const Instances& wanted);
  void forget_crashes_of_others();
  void keep_for(os::Duration time, std::shared_ptr<void> thing);

  Instances& running_;
  bridge::Services& services_;
  const os::Duration patience_;
  std::mutex mutex_;  // For changes of the list, and for other threads.
  std::multimap<os::Instant, std::shared_ptr<void>> lingering_;
};

}  // namespace davit::manager
