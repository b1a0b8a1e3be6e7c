#pragma once

#include "operator/api/reasons.hpp"
#include "operator/state/shared_state.hpp"

#include <davit/access.hpp>

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kuberik {

/// How long the result of a SubjectAccessReview for a Movie's ServiceAccount is cached.
inline constexpr std::chrono::seconds access_review_ttl{2};

struct DefinitionPolicy {
  /// The namespaces whose Movies may create CRDs. "*" allows all namespaces.
  std::set<std::string, std::less<>> namespaces;
  std::size_t max_definitions = 0;
};

/// The result of checking one entry of a Movie's `spec.operates`.
struct EntryCheck {
  std::optional<ConditionError> problem;
  /// Whether the problem is only that a new CRD is not served yet, or that a new cache has not synced yet.
  bool pending = false;
  bool has_status = false;
};

/// Decides which entries of a Movie may start Plays. It also creates the CRDs of entries with `define`, and
/// keeps the entries' kinds watched.
class EntryChecker {
 public:
  EntryChecker(const SharedState& shared, DefinitionPolicy policy)
      : shared_(shared), policy_(std::move(policy)) {}

  /// Returns one result for each entry, in order. Call it only from the Movie's reconcile, because the
  /// watches belong to the key that is being reconciled.
  std::vector<EntryCheck> check(davit::Context& ctx, const davit::Object& object, const Movie& movie);

 private:
  // Each of these throws a `ConditionError` if the entry cannot work.
  std::optional<davit::Resource> discover_or_define(davit::Context& ctx, const Movie& movie,
                                                    const Entry& entry);
  void define(davit::Context& ctx, const Movie& movie, const Entry& entry);
  void check_status(const davit::Context& ctx, const davit::Object& movie, const Entry& entry,
                    const davit::Resource& resource) const;
  void check_service_account(davit::Context& ctx, const Movie& movie, const Entry& entry,
                             const davit::Resource& resource);

  const SharedState& shared_;
  const DefinitionPolicy policy_;
  davit::AccessCache access_{access_review_ttl};
  std::mutex define_mutex_;
};

}  // namespace kuberik
