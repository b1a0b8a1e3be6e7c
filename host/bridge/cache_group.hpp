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

namespace davit::controller {
class Controller;
}

namespace davit::bridge {

class Rights;
struct Services;

/// Caches of kinds that are named at run time. Each runs while some key of a controller holds it. Safe from
/// any thread.
class CacheGroup {
 public:
  struct Source {
    std::string api_version;
    std::string kind;
    std::string ns;

    friend std::strong_ordering operator<=>(const Source&, const Source&) = default;
  };
  using Holder = std::pair<controller::Controller*, Key>;

  /// `pattern` gives what its members have in common. The handlers hear of the changes in all of them.
  CacheGroup(Services& services, const Rights& rights, cache::WatchSpec pattern,
             std::vector<cache::Informer::Handler> handlers);
  ~CacheGroup() { clear(); }

  /// Replaces what the holder holds. Its key is queued when the result of `find` may have changed.
  void hold(const Holder& holder, const std::set<Source>& sources, const os::CancelScope& scope);

  /// Stops every watch, and waits for the handlers. No `hold` may be running.
  void clear();

  /// Of the members that are being watched.
  [[nodiscard]] std::vector<std::shared_ptr<cache::Informer>> informers() const;

  /// Throws the reason why there is no cache to read.
  [[nodiscard]] std::shared_ptr<davit_cache> find(const Source& source) const;

 private:
  /// What discovery and the plugin's rights say of a source.
  struct Prospect {
    std::optional<Error> problem;
    bool cluster_scoped = false;
  };
  struct Watch {
    std::shared_ptr<davit_cache> cache;
    std::vector<os::Cleanup> subscriptions;
  };
  struct Member {
    std::set<Holder> holders;
    std::optional<Error> problem;
    std::unique_ptr<Watch> watch;
  };

  [[nodiscard]] Prospect examine(const Source& source, const os::CancelScope& scope) const;
  [[nodiscard]] std::unique_ptr<Watch> open(const Source& source, bool cluster_scoped);
  void join(const Holder& holder, const Source& source, const Prospect& prospect);
  void leave(const Holder& holder, const std::set<Source>& kept);
  void wake_holders(const Source& source, const Holder* but = nullptr) const;

  Services& services_;
  const Rights& rights_;
  const cache::WatchSpec pattern_;
  const std::vector<cache::Informer::Handler> handlers_;

  // Subscribing and unsubscribing wait for handlers, which may call `find`. So they happen under
  // `changing_`, and never under `mutex_`.
  std::mutex changing_;
  mutable std::mutex mutex_;
  std::map<Source, Member> members_;
};

}  // namespace davit::bridge
