#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::telemetry {

/// A health endpoint whose responses have the same format as those of the API server.
class Probe {
 public:
  struct Check {
    std::string name;
    std::function<bool()> passes;
  };
  struct Answer {
    int code = 0;
    std::string body;
  };
  using Query = std::vector<std::pair<std::string, std::string>>;

  /// `name` is "healthz" or "readyz".
  Probe(std::string name, std::vector<Check> checks) : name_(std::move(name)), checks_(std::move(checks)) {}

  /// Returns whether `path` is "/NAME" or starts with "/NAME/".
  [[nodiscard]] bool serves(std::string_view path) const;
  /// Answers "/NAME" and "/NAME/CHECK", with the query parameters `verbose` and `exclude=CHECK`.
  [[nodiscard]] Answer answer(std::string_view path, const Query& query) const;

 private:
  [[nodiscard]] Answer answer_all(const Query& query) const;

  std::string name_;
  std::vector<Check> checks_;
};

}  // namespace davit::telemetry
