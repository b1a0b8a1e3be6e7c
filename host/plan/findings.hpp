#pragma once

#include "bridge/plan_observer.hpp"
#include "plan/report.hpp"

#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace davit::plan {

/// Collects the effects, errors and warnings of one plan, each only once. This class is thread-safe.
class Findings final : public bridge::PlanObserver {
 public:
  explicit Findings(bool offline) : offline_(offline) {}

  void add_error(Author author, std::string message);
  void add_warning(Author author, std::string message);
  [[nodiscard]] bool has_error_of(const Author& author) const;

  void note_effect(const std::string& plugin, std::string text) override;
  /// A plan drops timers, so that its result does not depend on how long it takes.
  void note_timer(const std::string& /*controller*/, const Key& /*key*/, os::Duration /*delay*/) override {}
  std::optional<net::Response> respond(const std::string& plugin, const net::Download& request) override;
  void note_failed_get(const std::string& plugin, std::string_view url, std::string_view cause) override;

  /// Returns a report with everything that was collected.
  [[nodiscard]] Report report() const;

 private:
  const bool offline_;
  mutable std::mutex mutex_;
  Report report_;
  std::set<std::pair<std::string, std::string>> known_effects_;
};

}  // namespace davit::plan
