#pragma once

#include "cache/multi_namespace_cache.hpp"
#include "cache/namespace_scope.hpp"
#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

struct davit_cache;

namespace davit::bridge {

struct Handles;
class RbacRules;

/// Makes one plugin's caches and reconciles follow `cluster.namespaceSelector`. This class is thread-safe.
///
/// A namespace joins all of the plugin's caches together, once they have listed it. When it leaves, its
/// reconciles are cancelled, and it stays in the caches until they have returned. No handler is told of that,
/// so its objects never look deleted.
class NamespaceFollower {
 public:
  using Reconcile = std::function<controller::Result(const os::CancelScope&)>;

  /// `plugin` is the plugin's name, for logs. The other arguments must outlive this object.
  NamespaceFollower(std::string plugin, Handles& handles, const RbacRules& rbac,
                    const cache::NamespaceScope& scope);

  /// Takes the next step for each namespace that is joining or leaving. It waits for no request or reconcile.
  void follow();

  /// From now on, a namespace joins only with lists that began at `time` or later.
  void require_lists_since(os::Instant time);

  /// Runs `reconcile` with a scope that also ends when `ns` leaves. If the plugin does not work in `ns`, this
  /// returns a result that requeues the key if the namespace is joining, and otherwise drops it.
  controller::Result run(const std::string& ns, const os::CancelScope& scope, const Reconcile& reconcile);

 private:
  struct Member {
    /// A stop is requested when the namespace begins to leave.
    std::stop_source leaving;
    std::size_t reconciles = 0;
  };
  using Caches = std::vector<std::shared_ptr<davit_cache>>;

  // The methods below need the lock.
  [[nodiscard]] Caches following_caches() const;
  cache::NamespaceNames remove_leavers(const cache::NamespaceNames& selected);
  bool has_listed(const std::string& ns, const Caches& caches);
  void close_gates_until_synced(const std::string& ns);
  void forget(const std::string& ns);

  [[nodiscard]] controller::Result result_of_skipping(const std::string& ns) const;

  const std::string plugin_;
  Handles& handles_;
  const RbacRules& rbac_;
  const cache::NamespaceScope& scope_;

  std::mutex mutex_;
  bool has_begun_ = false;
  std::map<std::string, Member> members_;
  /// The informers of the namespaces that are being listed before they join.
  std::map<std::string, cache::MultiNamespaceCache::Informers> joining_;
  os::Instant oldest_allowed_list_ = os::Instant::min();
};

}  // namespace davit::bridge
