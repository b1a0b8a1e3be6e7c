#pragma once

#include <davit/context.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace sandbox {

/// Records a Warning Event for each malformed annotation of one object. It remembers what it has reported, so
/// that the Event is not repeated at every reconcile.
class AnnotationWarnings {
 public:
  /// `problems` has the `ParsedAnnotation::problem` of each annotation. Empty ones are skipped.
  void report(davit::Context& ctx, const davit::Object& object, std::vector<std::string> problems) {
    std::erase(problems, std::string());
    for (const std::string& problem : problems) {
      if (std::ranges::find(reported_, problem) == reported_.end())
        ctx.warning_event(object, "InvalidAnnotation", problem);
    }
    problems.shrink_to_fit();
    reported_ = std::move(problems);
  }

  [[nodiscard]] bool empty() const { return reported_.empty(); }

 private:
  std::vector<std::string> reported_;
};

}  // namespace sandbox
