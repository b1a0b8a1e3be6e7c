#pragma once

#include "operator/api/problem.hpp"
#include "operator/state/studio.hpp"

#include <davit/access.hpp>

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kuberik {

/// How long an answer about an account's rights is reused.
inline constexpr std::chrono::seconds answer_lifetime{2};

struct DefinitionPolicy {
  /// "*" stands for all.
  std::set<std::string, std::less<>> namespaces;
  std::size_t most = 0;
};

/// How one entry of a Movie stands.
struct Finding {
  std::optional<Problem> problem;
  /// The problem is only that a new CRD or watch takes a moment.
  bool starting = false;
  bool has_status = false;
};

/// Decides which entries of a Movie may work, defines their kinds, and keeps them watched.
class Guards {
 public:
  Guards(const Studio& studio, DefinitionPolicy policy) : studio_(studio), policy_(std::move(policy)) {}

  /// A finding for each entry. Call it from the Movie's reconcile, whose key then holds the watches.
  std::vector<Finding> check(davit::Context& ctx, const davit::Object& object, const Movie& movie);

 private:
  // These throw a `Problem`.
  std::optional<davit::Resource> locate(davit::Context& ctx, const Movie& movie, const Entry& entry);
  void define(davit::Context& ctx, const Movie& movie, const Entry& entry);
  void check_status(const davit::Context& ctx, const davit::Object& movie, const Entry& entry,
                    const davit::Resource& resource) const;
  void check_account(davit::Context& ctx, const Movie& movie, const Entry& entry,
                     const davit::Resource& resource);

  const Studio& studio_;
  const DefinitionPolicy policy_;
  davit::AccessCache access_{answer_lifetime};
  std::mutex defining_;
};

}  // namespace kuberik
