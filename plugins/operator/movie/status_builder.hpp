#pragma once

#include "operator/api/names.hpp"
#include "operator/api/reasons.hpp"

#include <davit/metadata.hpp>
#include <davit/object.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <string>
#include <vector>

namespace kuberik {

/// Builds the next status of a Movie. The Ready condition gets the reason of the first problem that is added,
/// and the messages of all.
class StatusBuilder {
 public:
  explicit StatusBuilder(const davit::Object& object)
      : generation_(object.generation()), status_(object["status"]) {}

  void add(std::string_view about, const ConditionError& problem) {
    if (messages_.empty()) reason_ = problem.reason();
    messages_.push_back(davit::concat(about, about.empty() ? "" : ": ", problem.what()));
  }

  [[nodiscard]] bool has_problems() const { return !messages_.empty(); }

  Json& status() { return status_; }

  void set_ready_condition() {
    status_.set("observedGeneration", generation_);
    davit::set_condition(status_,
                         {"Ready", has_problems() ? "False" : "True", reason_, davit::join(messages_, "; ")},
                         generation_, davit::now());
  }

 private:
  const std::int64_t generation_;
  Json status_;
  std::string reason_{reasons::watching};
  std::vector<std::string> messages_;
};

}  // namespace kuberik
