#pragma once

#include "nodeagent/node/settings.hpp"

#include <davit/setup.hpp>

#include <mutex>
#include <optional>
#include <string>

namespace nodeagent {

/// Watches and finds the agent's own Node. This class is thread-safe.
class NodeFinder {
 public:
  NodeFinder(davit::Setup& setup, const Settings& settings);

  [[nodiscard]] davit::Cache cache() const { return cache_; }

  /// Returns nothing if no Node has the host name's label. Throws if several have it, or if the Node that the
  /// settings name does not exist.
  std::optional<davit::Object> find(davit::Context& ctx);
  /// Like `find`, for work that must go on while the API server is down. It makes no request, and returns
  /// nothing where `find` would throw.
  [[nodiscard]] std::optional<davit::Object> find_in_cache(const davit::Context& ctx) const;

 private:
  std::optional<davit::Object> fetch(davit::Context& ctx, const std::string& name) const;
  void remember(std::string_view name);

  const Settings& settings_;
  davit::Cache cache_;
  std::mutex mutex_;
  std::string name_;
};

}  // namespace nodeagent
