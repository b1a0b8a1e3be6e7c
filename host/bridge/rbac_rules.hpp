#pragma once

#include <davit/json.hpp>

#include <compare>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace davit::bridge {

/// Returns a resource as RBAC names it, such as "pods" or "pods/status".
std::string rbac_resource_name(std::string_view plural, std::string_view subresource);

/// The attributes of a request that RBAC decides on.
struct RequestAttributes {
  std::string verb;
  std::string group;
  std::string resource;  ///< For example "pods" or "pods/status". It is empty for a non-resource URL.
  std::string ns;
  std::string name;
  std::string path;  ///< This is set only for a non-resource URL.

  /// Returns the attributes of a GET of `path`. Throws `Code::Invalid` for a path with dot segments, escapes
  /// or a query.
  static RequestAttributes of_path(std::string_view path);
};

/// The RBAC rules of one plugin. The host enforces the same rules that `davit manifests` prints, so the two
/// cannot differ.
class RbacRules {
 public:
  struct Target {
    std::string group;
    std::string resource;
    bool cluster_scoped = false;
    /// If this is empty, the rule applies in the namespaces that the host is configured for.
    std::string ns;
    /// If this is not empty, the rule is printed in a separate ClusterRole that the user may choose to bind.
    std::string optional_role;

    friend std::strong_ordering operator<=>(const Target&, const Target&) = default;
  };

  /// `configured` is the list of PolicyRules from the plugin's `rights` in the config.
  explicit RbacRules(Json configured = {}) : configured_(std::move(configured)) {}

  /// Throws `Code::Invalid` for an empty resource or verb.
  void declare(const Target& target, std::string_view verb);

  [[nodiscard]] bool allows(const RequestAttributes& attributes) const;
  /// Throws `Code::Undeclared`, naming the missing rule.
  void check(const RequestAttributes& attributes) const;

  /// Returns whether any declared rule is for that namespace by name.
  [[nodiscard]] bool names_namespace(std::string_view ns) const;
  /// Returns whether a declared rule allows the request, and is for its namespace by name.
  [[nodiscard]] bool allows_by_namespace(const RequestAttributes& attributes) const;

  [[nodiscard]] const std::map<Target, std::set<std::string>>& declared() const noexcept { return declared_; }
  [[nodiscard]] const Json& configured() const noexcept { return configured_; }

 private:
  std::map<Target, std::set<std::string>> declared_;
  Json configured_;
};

}  // namespace davit::bridge
