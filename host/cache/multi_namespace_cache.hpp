#pragma once

#include "cache/informer.hpp"
#include "cache/namespace_scope.hpp"
#include "cache/watch_spec.hpp"
#include "os/cleanup.hpp"

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

namespace davit::cache {

class InformerFactory;

/// One cache as a plugin sees it. It has a single informer, or one for each namespace if the host is
/// namespace-scoped. This class is thread-safe.
///
/// Deleting a namespace also deletes the host's Role in it, and that must not stop work in the others. So a
/// read across namespaces leaves out those that RBAC has never let the host list. It does not leave out
/// `needed`, which is the namespace that the caller is working in, nor all of them: it throws
/// `Code::NotSynced` instead. A namespace that a selector matches, and that `set_namespaces` has not added
/// yet, is treated in the same way.
class MultiNamespaceCache {
 public:
  using Informers = std::vector<std::shared_ptr<Informer>>;

  /// An index over all namespaces of the cache. It must not outlive the cache.
  class Index {
   public:
    Index(const MultiNamespaceCache& parent, Indexer indexer);
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;

    [[nodiscard]] std::vector<json::ObjectPtr> lookup(std::string_view value,
                                                      std::string_view needed = {}) const;

   private:
    os::Cleanup add_to(Store& store);

    const MultiNamespaceCache& parent_;
    const Indexer indexer_;
    /// The index in each store. The parent's `mutex_` guards this.
    std::map<const Store*, const Store::Index*> parts_;
    os::Cleanup attachment_;
  };

  /// `scope` applies only if `spec` names no namespace.
  MultiNamespaceCache(InformerFactory& factory, WatchSpec spec, const NamespaceScope& scope);

  /// If this is true, the owner must keep the cache up to date with `set_namespaces`.
  [[nodiscard]] bool follows_selector() const noexcept { return scope_.has_selector(); }
  /// Returns the informer that the cache has or would have for a namespace, and starts it if needed.
  [[nodiscard]] std::shared_ptr<Informer> acquire(std::string_view ns) const;
  /// Replaces the namespaces that are watched. Handlers are given the objects of each new one, and are told
  /// nothing of one that is removed. A handler must not call this.
  void set_namespaces(const NamespaceNames& names);

  /// Returns whether the namespace is watched, or is about to be.
  [[nodiscard]] bool covers(std::string_view ns) const;
  /// Returns whether the namespace is watched, and reads of it succeed.
  [[nodiscard]] bool is_synced_in(std::string_view ns) const;

  // Reads throw `Code::Invalid` for a namespace that is not watched, since an empty result would be
  // misleading.

  [[nodiscard]] json::ObjectPtr get(Name name) const;
  /// An empty `ns` means all namespaces that are watched.
  [[nodiscard]] std::vector<json::ObjectPtr> list(std::string_view ns, std::string_view needed = {}) const;
  [[nodiscard]] std::vector<json::ObjectPtr> owned_by(std::string_view uid,
                                                      std::string_view needed = {}) const;

  /// The subscription includes namespaces that are added later. It must not outlive the cache.
  os::Cleanup subscribe(Informer::Handler handler) const;
  /// Waits until each namespace has synced or is forbidden, and at least one has synced if there is any. A
  /// list that began before `since` does not count. Returns the informers that have not synced, or nothing if
  /// the scope ends first.
  [[nodiscard]] std::optional<Informers> wait_until_synced(const os::CancelScope& scope,
                                                           os::Instant since = os::Instant::min()) const;
  [[nodiscard]] Informers informers() const;
  /// Returns why the cache should not be relied on: see `Health::problem`. A forbidden namespace is no
  /// problem unless it is `needed` or all are forbidden.
  [[nodiscard]] std::optional<Error> problem(std::string_view needed = {}) const;
  os::Cleanup subscribe_to_health(std::function<void()> listener) const;

 private:
  using Attach = std::function<os::Cleanup(Informer&)>;
  /// An index or a subscription, which each informer has for as long as it is in the cache.
  struct Attachment {
    Attach attach;
    std::map<const Informer*, os::Cleanup> parts;

    void attach_to(const Informers& informers);
    void detach_from(const Informers& informers);
  };

  os::Cleanup add(std::list<Attachment>& attachments, Attach attach) const;
  /// Calls `read` with the store of each informer that is not left out, and joins the results.
  [[nodiscard]] std::vector<json::ObjectPtr> gather(std::string_view needed, const auto& read) const;

  // The methods below need `mutex_`.
  [[nodiscard]] Informer* informer_of(std::string_view ns) const;
  [[nodiscard]] Store& store_of(std::string_view ns) const;
  [[nodiscard]] bool is_joining(std::string_view ns) const;

  InformerFactory& factory_;
  const WatchSpec spec_;
  const NamespaceScope scope_;

  // Subscribing and unsubscribing wait for handlers, which may read the cache. So those happen under
  // `changing_`, and readers take only `mutex_`. Changing `informers_` takes both.
  mutable std::mutex changing_;
  mutable std::shared_mutex mutex_;
  /// This is false until a selector's namespaces are known.
  std::atomic<bool> has_namespaces_ = false;
  std::map<std::string, std::shared_ptr<Informer>, std::less<>> informers_;
  mutable std::list<Attachment> indexes_;
  mutable std::list<Attachment> subscriptions_;
};

}  // namespace davit::cache
