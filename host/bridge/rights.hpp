#pragma once

#include <davit/json.hpp>

#include <compare>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace davit::bridge {

/// A request as RBAC sees it.
struct Access {
  std::string verb;
  std::string group;
  std::string resource;  ///< Such as "pods" or "pods/status". Empty for a path that is no resource's.
  std::string ns;
  std::string name;
  std::string path;  ///< Only where `resource` is empty.

  /// What a GET of `path` asks for. Throws `Code::Invalid` for a path that is not plain.
  static Access of_path(std::string_view path);
};

/// What a plugin may ask of the API server. The same list is enforced and printed as RBAC rules, so the
/// two cannot drift apart.
class Rights {
 public:
  struct Target {
    std::string group;
    std::string resource;
    bool cluster_scoped = false;
    std::string ns;  ///< Empty: the namespaces that the host is configured for.
    /// If not empty, the right is in a ClusterRole of its own that the user may bind.
    std::string optional_role;

    friend std::strong_ordering operator<=>(const Target&, const Target&) = default;
  };

  /// `configured` is a list of PolicyRules.
  explicit Rights(Json configured = {}) : configured_(std::move(configured)) {}

  /// Throws `Code::Invalid` for an empty resource or verb.
  void declare(const Target& target, std::string_view verb);

  /// Throws `Code::Undeclared`, naming the missing rule.
  void check(const Access& access) const;

  [[nodiscard]] const std::map<Target, std::set<std::string>>& declared() const noexcept { return declared_; }
  [[nodiscard]] const Json& configured() const noexcept { return configured_; }

 private:
  std::map<Target, std::set<std::string>> declared_;
  Json configured_;
};

}  // namespace davit::bridge
