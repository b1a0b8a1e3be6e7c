#pragma once

#include "bridge/metric.hpp"
#include "cache/informer.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace davit::cache {
class InformerFactory;
}

namespace davit::bridge {

/// Watches Namespaces, and removes a plugin's series whose label `namespace` names one that was deleted.
class NamespaceSeries {
 public:
  explicit NamespaceSeries(cache::InformerFactory& caches);

  /// Call this about once a second.
  void remove_deleted(std::list<davit_metric>& metrics);

 private:
  void note(const cache::Change& change);

  std::mutex mutex_;
  /// When each namespace was last seen terminating or gone.
  std::map<std::string, os::Instant> deleted_;
  std::shared_ptr<cache::Informer> informer_;
  os::Cleanup subscription_;
};

}  // namespace davit::bridge
