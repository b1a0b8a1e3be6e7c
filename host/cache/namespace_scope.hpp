#pragma once

#include "config/config.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace davit::cache {

class Informer;
class InformerFactory;

using NamespaceNames = std::set<std::string, std::less<>>;

/// The namespaces that a host works in: all of them, a fixed list, or those that match a label selector.
/// Copies share one watch of Namespaces. This class is thread-safe.
class NamespaceScope {
 public:
  NamespaceScope() = default;
  /// No names mean all namespaces, as does the default constructor.
  explicit NamespaceScope(NamespaceNames names);
  /// Starts watching the Namespaces that match `selector`.
  NamespaceScope(InformerFactory& factory, std::string selector);
  /// Returns the scope that the config asks for.
  static NamespaceScope of(const config::Config::Cluster& cluster, InformerFactory& factory);

  [[nodiscard]] bool is_cluster_wide() const { return !selected_ && fixed_.empty(); }
  [[nodiscard]] bool has_selector() const noexcept { return selected_ != nullptr; }

  /// Returns the namespaces to watch now, or nothing until Namespaces have been listed. The empty name stands
  /// for all namespaces.
  [[nodiscard]] std::optional<NamespaceNames> names() const;
  /// Returns whether the namespace is in the scope now. Until Namespaces have been listed, any may be.
  [[nodiscard]] bool may_include(std::string_view ns) const;

  /// Waits until Namespaces have been listed, if there is a selector. A list that began before `since` does
  /// not count. Returns false if the scope ends first.
  [[nodiscard]] bool wait_until_known(const os::CancelScope& scope,
                                      os::Instant since = os::Instant::min()) const;
  /// Returns what is wrong with the watch of Namespaces: see `Health::problem`.
  [[nodiscard]] std::optional<Error> problem() const;

 private:
  NamespaceNames fixed_;
  std::shared_ptr<Informer> selected_;
};

}  // namespace davit::cache
