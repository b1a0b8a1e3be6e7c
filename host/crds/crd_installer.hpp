#pragma once

#include "cache/informer.hpp"
#include "crds/crd_precedence.hpp"
#include "os/backoff.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <davit/json.hpp>

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace davit::api {
class Client;
}
namespace davit::cache {
class InformerFactory;
}

namespace davit::crds {

/// A CRD that a plugin needs.
struct WantedCrd {
  std::string name;
  std::string json;
  std::string plugin_version;
  /// The fingerprint of the plugin instance. It distinguishes this CRD from that of the instance before a
  /// reload.
  std::string instance;
  /// The plugin's own Lease as "NAMESPACE/NAME", or empty. The CRD is written only while that is held.
  std::string lease;
};

/// Creates missing CRDs, and updates and repairs those that a host of this name created. It never writes
/// another installer's CRD, and never replaces that of a newer host. It works on its own thread.
class CrdInstaller {
 public:
  struct Options {
    std::string host;
    /// If this is false, the installer only checks the CRDs, as far as RBAC allows.
    bool writes = true;
    /// Returns whether this replica holds a `WantedCrd::lease`.
    std::function<bool(const std::string& lease)> holds_lease;
  };
  /// Is called if a CRD has objects stored in a version that the plugin would no longer serve, or if it
  /// lacks the plugin's version and the host may not update it.
  using OnUnservedVersion = std::function<void(const std::string& why)>;

  CrdInstaller(api::Client& client, cache::InformerFactory& caches, Options options);

  /// Replaces the set of CRDs to maintain. Only one thread may call `install` and `stop`.
  void install(std::vector<WantedCrd> crds, const OnUnservedVersion& on_unserved_version);
  void stop();
  /// Call this when a plugin's Lease has been acquired, to install the CRDs that were waiting for it.
  void resume();

  /// Throws `Code::Invalid` where `install` would call `on_unserved_version`, and the request's error if it
  /// cannot tell. CRDs that are already installed, or that RBAC forbids it to read, pass.
  void check(const std::vector<WantedCrd>& crds, const os::CancelScope& scope);

  // The methods below are thread-safe.

  struct State {
    /// True once the first attempt to install the CRD has ended.
    bool tried = false;
    /// True if controllers may rely on the CRD, or if RBAC keeps the host from checking it.
    bool usable = false;
    /// Why the CRD is not as the plugin declared it. It is empty if there is no problem.
    std::string problem;
    /// True if the CRD has only been checked, because its plugin's Lease was not held.
    bool awaits_lease = false;
  };
  [[nodiscard]] State state_of(const std::string& name, const std::string& instance) const;
  /// Waits until the CRD's state is `tried` or, if `needed`, until it is `usable`, and does not await a
  /// Lease. Returns false if the scope ends first.
  bool wait_for(const std::string& name, const std::string& instance, bool needed,
                const os::CancelScope& scope);

 private:
  struct Entry {
    // These four members never change.
    std::string json;
    std::string lease;
    CrdMark mark;
    OnUnservedVersion on_unserved_version;
    // `mutex_` guards these four members.
    std::string instance;
    State state;
    os::Instant due;
    std::string watched_version;
    // Only the installer's thread uses the remaining members.
    std::string handled_version;
    /// The checksum of the newer CRD that this host last left in place.
    std::string yielded_to;
    os::Backoff backoff{{}};
  };

  void on_change(const cache::Change& change);
  void run(const os::CancelScope& scope);
  void attempt(Entry& entry, bool was_usable, const os::CancelScope& scope);
  State reconcile(Entry& entry, bool was_usable, const os::CancelScope& scope);
  [[nodiscard]] bool awaits_lease(const Entry& entry) const;
  void mark_usable(Entry& entry);
  CrdAction decide(Entry& entry, const Json& crd, const Json& existing, const os::CancelScope& scope);
  Json write(Entry& entry, Json crd, const Json& existing, const os::CancelScope& scope);
  [[nodiscard]] std::string version_problem(const Json& crd, const Json& existing) const;
  [[nodiscard]] State locked_state_of(const std::string& name, const std::string& instance) const;

  api::Client& client_;
  cache::InformerFactory& caches_;
  const Options options_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;

  std::shared_ptr<cache::Informer> informer_;
  os::Cleanup subscription_;
  std::jthread thread_;
};

}  // namespace davit::crds
