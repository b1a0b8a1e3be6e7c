#pragma once

#include "bridge/instance.hpp"
#include "plan/cache_filler.hpp"
#include "plan/findings.hpp"
#include "plan/write_log.hpp"

#include <cstddef>
#include <list>
#include <map>
#include <set>
#include <string>

namespace davit::plan {

/// Returns whether the caches are ready for which a running host would wait before it starts the controller.
bool has_synced_caches(const bridge::Instance& plugin, const davit_controller& controller);

/// Returns whether a running host would reconcile the key, given `cluster.namespaceSelector`.
bool is_in_selected_namespace(const bridge::Instance& plugin, const Key& key);

/// Runs the reconciles of a plan in rounds, until none is due. The watch events of one round's writes are
/// delivered before the next, so a key runs at most once in a round.
class Rounds {
 public:
  /// A key that writes in more rounds than this is reported as not settling, and is not run again.
  static constexpr std::size_t most_writing_rounds = 10;
  /// These two limits end a plan in which each new object leads to further ones.
  static constexpr std::size_t most_rounds = 100;
  static constexpr std::size_t most_objects = 200'000;

  Rounds(std::list<bridge::Instance>& plugins, CacheFiller& filler, WriteLog& log, Findings& findings)
      : plugins_(plugins), filler_(filler), log_(log), findings_(findings) {}

  /// Adds an error for each key whose last reconcile has failed. Throws if the scope ends.
  void run(const os::CancelScope& scope);

 private:
  /// Returns whether any key was due.
  bool run_round(const std::set<Author>& again, const os::CancelScope& scope);
  void reconcile_all(bridge::Instance& plugin, davit_controller& controller, const std::set<Key>& keys,
                     const os::CancelScope& scope);
  [[nodiscard]] bool has_given_up_on(const Author& author) const;

  std::list<bridge::Instance>& plugins_;
  CacheFiller& filler_;
  WriteLog& log_;
  Findings& findings_;
  std::map<Author, std::size_t> writing_rounds_;
  /// The keys whose latest reconcile has failed.
  std::map<Author, controller::Result> failures_;
};

}  // namespace davit::plan
