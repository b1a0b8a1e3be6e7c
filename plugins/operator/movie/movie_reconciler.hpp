#pragma once

#include "operator/movie/entry_checker.hpp"
#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// How long a check of a Movie's entries stays valid. Together with the age of a cached SubjectAccessReview,
/// this is under a minute.
inline constexpr std::chrono::seconds authorization_lifetime = std::chrono::seconds(57) - access_review_ttl;
inline constexpr std::chrono::seconds max_recheck_interval{45};

/// Periodically checks each Movie's entries, and gives the other controllers the result as an
/// `Authorization`. It also writes the Movie's status, and removes the Movie's finalizer from the objects of
/// kinds that no longer need it.
class MovieReconciler {
 public:
  MovieReconciler(SharedState& shared, DefinitionPolicy policy, std::chrono::milliseconds recheck_interval)
      : shared_(shared), entry_checker_(shared, std::move(policy)), recheck_interval_(recheck_interval) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  davit::Result run(davit::Context& ctx, davit::Object object, const Movie& movie, MovieState& state);
  void authorize(davit::Context& ctx, MovieState& state, Authorization authorization) const;

  SharedState& shared_;
  EntryChecker entry_checker_;
  const std::chrono::milliseconds recheck_interval_;
};

}  // namespace kuberik
