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

/// How long an answer about an account's rights is reused.
inline constexpr std::chrono::seconds access_review_ttl{2};

struct DefinitionPolicy {
  /// "*" stands for all.
  std::set<std::string, std::less<>> namespaces;
  std::size_t max_definitions = 0;
};

/// How one entry of a Movie stands.
struct EntryCheck {
  std::optional<ConditionError> problem;
  /// The problem is only that a new CRD or watch takes a moment.
  bool pending = false;
  bool has_status = false;
};

/// Decides which entries of a Movie may work, defines their kinds, and keeps them watched.
class EntryChecker {
 public:
  EntryChecker(const SharedState& shared, DefinitionPolicy policy)
      : shared_(shared), policy_(std::move(policy)) {}

  /// A finding for each entry. Call it from the Movie's reconcile, whose key then holds the watches.
  std::vector<EntryCheck> check(davit::Context& ctx, const davit::Object& object, const Movie& movie);

 private:
  // These throw a `ConditionError`.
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
