#pragma once

#include "cache/informer.hpp"
#include "cache/watch_spec.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <davit/error.hpp>
#include <davit/key.hpp>

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

struct davit_cache;

namespace davit::api {
class RestMapper;
}
namespace davit::cache {
class InformerFactory;
class NamespaceScope;
}  // namespace davit::cache
namespace davit::controller {
class Controller;
}

namespace davit::bridge {

class RbacRules;

/// The informers of one `davit_cache_group`, whose kinds a plugin names at run time. Each informer runs while
/// at least one key of a controller uses it. This class is thread-safe.
class DynamicInformers {
 public:
  struct Source {
    std::string api_version;
    std::string kind;
    std::string ns;

    friend std::strong_ordering operator<=>(const Source&, const Source&) = default;
  };
  using WatchUser = std::pair<controller::Controller*, Key>;

  /// All of these must outlive the informers.
  struct Deps {
    api::RestMapper& discovery;
    cache::InformerFactory& factory;
    const cache::NamespaceScope& namespaces;
    const RbacRules& rbac;
  };

  /// `pattern` has the selectors and fields that all informers share. Each handler is given the changes of
  /// all of them.
  DynamicInformers(const Deps& deps, cache::WatchSpec pattern,
                   std::vector<cache::Informer::Handler> handlers);
  ~DynamicInformers() { clear(); }

  /// Replaces the set of sources that `user` watches. Its key is enqueued whenever the result of `find` may
  /// have changed.
  void set_sources(const WatchUser& user, const std::set<Source>& sources, const os::CancelScope& scope);

  /// Releases the sources of every key in a namespace.
  void remove_users_in(std::string_view ns);

  /// Stops every watch, and waits for the handlers. No call of `set_sources` may be running.
  void clear();

  /// Returns the cache of each source that is being watched.
  [[nodiscard]] std::vector<std::shared_ptr<davit_cache>> caches() const;
  /// Returns the informers that are running.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> informers() const;

  /// Returns the synced cache of a source, or throws the reason why there is none. `needed` is as
  /// for `MultiNamespaceCache::problem`.
  [[nodiscard]] std::shared_ptr<davit_cache> find(const Source& source, std::string_view needed = {}) const;

 private:
  /// Whether a source can be watched, according to discovery and the plugin's RBAC rules.
  struct SourceCheck {
    std::optional<Error> problem;
    bool cluster_scoped = false;
  };
  struct Watch {
    std::shared_ptr<davit_cache> cache;
    std::vector<os::Cleanup> subscriptions;
  };
  struct Member {
    std::set<WatchUser> users;
    std::optional<Error> problem;
    std::unique_ptr<Watch> watch;
  };

  [[nodiscard]] SourceCheck check_source(const Source& source, const os::CancelScope& scope) const;
  [[nodiscard]] std::unique_ptr<Watch> open(const Source& source, bool cluster_scoped);
  void add_user(const WatchUser& user, const Source& source, const SourceCheck& check);
  void remove_user(const WatchUser& user, const std::set<Source>& kept);
  void enqueue_users(const Source& source, const WatchUser* but = nullptr) const;

  const Deps deps_;
  const cache::WatchSpec pattern_;
  const std::vector<cache::Informer::Handler> handlers_;

  // Subscribing and unsubscribing wait for handlers, which may call `find` and so take `mutex_`. They
  // therefore happen under `changing_`, and never under `mutex_`.
  std::mutex changing_;
  mutable std::mutex mutex_;
  std::map<Source, Member> members_;
};

}  // namespace davit::bridge
