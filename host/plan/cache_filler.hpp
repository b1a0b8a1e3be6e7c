#pragma once

#include "bridge/instance.hpp"
#include "cache/informer_factory.hpp"
#include "plan/findings.hpp"
#include "plan/overlay.hpp"

#include <list>
#include <memory>
#include <set>

namespace davit::plan {

/// Fills each cache of a plan once. A cache that cannot be filled stays unsynced, and is an error of the
/// plan.
class CacheFiller {
 public:
  CacheFiller(cache::InformerFactory& caches, std::list<bridge::Instance>& plugins, Overlay& overlay,
              Findings& findings)
      : caches_(caches), plugins_(plugins), overlay_(overlay), findings_(findings) {}

  /// Fills the caches that are new, and delivers the overlay's events, until neither is left. Returns whether
  /// there was any. No reconcile may be running.
  bool catch_up(const os::CancelScope& scope);
  /// Drops the caches that no plugin uses, so that a later plugin gets new ones.
  void release_caches() { tried_.clear(); }

 private:
  bool fill_new_caches(const os::CancelScope& scope);

  cache::InformerFactory& caches_;
  std::list<bridge::Instance>& plugins_;
  Overlay& overlay_;
  Findings& findings_;
  std::set<std::shared_ptr<cache::Informer>> tried_;
};

}  // namespace davit::plan
