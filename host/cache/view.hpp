#pragma once

#include "cache/informer.hpp"
#include "cache/watch_spec.hpp"
#include "os/cleanup.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace davit::cache {

class Registry;

/// One cache as its user sees it: a single informer, or one for each namespace when the host is
/// confined to some. Safe from any thread.
class View {
 public:
  /// An index over the view. It must not outlive it.
  class Index {
   public:
    Index(const View& view, const Indexer& indexer);
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;
    ~Index();

    [[nodiscard]] std::vector<json::ObjectPtr> lookup(std::string_view value) const;

   private:
    std::vector<std::pair<Store*, const Store::Index*>> parts_;
  };

  /// `namespaces` applies if the spec names none itself. None: every namespace.
  View(Registry& registry, const WatchSpec& spec, std::vector<std::string> namespaces);

  [[nodiscard]] bool covers(std::string_view ns) const;

  // Reads throw `Code::Invalid` for a namespace that is not watched, about which nothing is known.

  [[nodiscard]] json::ObjectPtr get(Name name) const;
  /// An empty `ns` is all that are watched.
  [[nodiscard]] std::vector<json::ObjectPtr> list(std::string_view ns) const;
  [[nodiscard]] std::vector<json::ObjectPtr> owned_by(std::string_view uid) const;

  /// The registrations must not outlive the view.
  [[nodiscard]] std::vector<os::Cleanup> subscribe(const Informer::Handler& handler) const;
  [[nodiscard]] bool wait_until_synced(const os::CancelScope& scope) const;
  [[nodiscard]] const std::vector<std::shared_ptr<Informer>>& informers() const noexcept {
    return informers_;
  }
  /// As those of `Health`, for all its informers.
  [[nodiscard]] std::optional<Error> problem() const;
  [[nodiscard]] std::vector<os::Cleanup> subscribe_to_health(const std::function<void()>& listener) const;

 private:
  [[nodiscard]] Store& store_of(std::string_view ns) const;

  std::vector<std::shared_ptr<Informer>> informers_;
};

}  // namespace davit::cache
