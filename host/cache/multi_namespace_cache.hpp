#pragma once

#include "cache/informer.hpp"
#include "cache/watch_spec.hpp"
#include "os/cleanup.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace davit::cache {

class InformerFactory;

/// One cache as a plugin sees it. It has a single informer, or one for each namespace if the host is
/// namespace-scoped. This class is thread-safe.
class MultiNamespaceCache {
 public:
  /// An index over all namespaces of the cache. It must not outlive the cache.
  class Index {
   public:
    Index(const MultiNamespaceCache& parent, const Indexer& indexer);
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;
    ~Index();

    [[nodiscard]] std::vector<json::ObjectPtr> lookup(std::string_view value) const;

   private:
    std::vector<std::pair<Store*, const Store::Index*>> parts_;
  };

  /// `namespaces` applies only if `spec` names no namespace. If both are empty, every namespace is watched.
  MultiNamespaceCache(InformerFactory& factory, const WatchSpec& spec, std::vector<std::string> namespaces);

  [[nodiscard]] bool covers(std::string_view ns) const;

  // Reads throw `Code::Invalid` for a namespace that is not watched, since an empty result would be
  // misleading.

  [[nodiscard]] json::ObjectPtr get(Name name) const;
  /// An empty `ns` means all namespaces that are watched.
  [[nodiscard]] std::vector<json::ObjectPtr> list(std::string_view ns) const;
  [[nodiscard]] std::vector<json::ObjectPtr> owned_by(std::string_view uid) const;

  /// The subscriptions must not outlive the cache.
  [[nodiscard]] std::vector<os::Cleanup> subscribe(const Informer::Handler& handler) const;
  [[nodiscard]] bool wait_until_synced(const os::CancelScope& scope) const;
  [[nodiscard]] const std::vector<std::shared_ptr<Informer>>& informers() const noexcept {
    return informers_;
  }
  /// These two are the methods of `Health`, applied to all informers of the cache.
  [[nodiscard]] std::optional<Error> problem() const;
  [[nodiscard]] std::vector<os::Cleanup> subscribe_to_health(const std::function<void()>& listener) const;

 private:
  [[nodiscard]] Store& store_of(std::string_view ns) const;

  std::vector<std::shared_ptr<Informer>> informers_;
};

}  // namespace davit::cache
