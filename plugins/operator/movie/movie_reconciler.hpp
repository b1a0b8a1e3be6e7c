#pragma once

#include "operator/movie/guards.hpp"
#include "operator/state/studio.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// How long a check of the guards is good for. With the age of a reused answer, it stays under a minute.
inline constexpr std::chrono::seconds remit_lifetime = std::chrono::seconds(57) - answer_lifetime;
inline constexpr std::chrono::seconds max_recheck_interval{45};

/// Checks a Movie over and over, tells the other controllers what it may do, and takes its finalizer off the
/// kinds that it no longer needs it on.
class MovieReconciler {
 public:
  MovieReconciler(Studio& studio, DefinitionPolicy policy, std::chrono::milliseconds recheck_interval)
      : studio_(studio), guards_(studio, std::move(policy)), recheck_interval_(recheck_interval) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  davit::Result run(davit::Context& ctx, davit::Object object, const Movie& movie, Production& production);
  void publish(davit::Context& ctx, Production& production, Remit remit) const;

  Studio& studio_;
  Guards guards_;
  const std::chrono::milliseconds recheck_interval_;
};

}  // namespace kuberik
