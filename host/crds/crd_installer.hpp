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
class Registry;
}

namespace davit::crds {

/// A CRD that a plugin needs.
struct WantedCrd {
  std::string name;
  std::string json;
  std::string plugin_version;
  /// The fingerprint of the plugin's instance, which tells its CRD from the one of an instance before it.
  std::string instance;
};

/// Creates the CRDs that are missing, and updates and repairs those that a host of this name made. It never
/// writes another installer's, and never replaces a newer host's. It works on a thread of its own.
class CrdInstaller {
 public:
  struct Options {
    std::string host;
    /// Otherwise it only checks them, as far as RBAC allows.
    bool writes = true;
  };
  /// It is called if objects are stored in a version that the plugin would no longer serve.
  using OnStranded = std::function<void(const std::string& why)>;

  CrdInstaller(api::Client& client, cache::Registry& caches, Options options);

  /// Makes these the CRDs to look after, in place of the earlier ones. This and `stop` are for one thread.
  void install(std::vector<WantedCrd> crds, const OnStranded& on_stranded);
  void stop();

  /// Throws `Code::Invalid` where `install` would call `on_stranded`, and the request's error if it cannot
  /// tell. CRDs that are already installed or that it may not read pass.
  void check(const std::vector<WantedCrd>& crds, const os::CancelScope& scope);

  // These are safe from any thread.

  struct State {
    /// The first attempt to install it has ended.
    bool tried = false;
    /// Controllers may rely on it, or the host cannot know better.
    bool usable = false;
    /// Why it is not as the plugin declared it, or nothing.
    std::string problem;
  };
  [[nodiscard]] State state_of(const std::string& name, const std::string& instance) const;
  /// Waits until the CRD has been tried, and if `needed` until it is usable. False if the scope ends first.
  bool wait_for(const std::string& name, const std::string& instance, bool needed,
                const os::CancelScope& scope);

 private:
  struct Entry {
    // These three never change.
    std::string json;
    CrdMark mark;
    OnStranded on_stranded;
    // The mutex guards these.
    std::string instance;
    State state;
    os::Instant due;
    std::string watched_version;
    // Only the installer's thread uses these.
    std::string handled_version;
    /// The checksum of the newer CRD that this host last left in place.
    std::string yielded_to;
    os::Backoff backoff{{}};
  };

  void note(const cache::Change& change);
  void run(const os::CancelScope& scope);
  void attempt(Entry& entry, bool was_usable, const os::CancelScope& scope);
  State reconcile(Entry& entry, bool was_usable, const os::CancelScope& scope);
  void mark_usable(Entry& entry);
  CrdAction decide(Entry& entry, const Json& crd, const Json& existing, const os::CancelScope& scope);
  Json write(Entry& entry, Json crd, const Json& existing, const os::CancelScope& scope);
  [[nodiscard]] State locked_state_of(const std::string& name, const std::string& instance) const;

  api::Client& client_;
  cache::Registry& caches_;
  const Options options_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;

  std::shared_ptr<cache::Informer> informer_;
  os::Cleanup subscription_;
  std::jthread thread_;
};

}  // namespace davit::crds
