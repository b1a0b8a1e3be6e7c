#include "bridge/rbac_rules.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <span>

namespace davit::bridge {
namespace {

bool matches(std::string_view pattern, std::string_view value) {
  return pattern == "*" || pattern == value;
}

bool matches_resource(std::string_view pattern, std::string_view resource) {
  return matches(pattern, resource) || (pattern.starts_with("*/") && resource.ends_with(pattern.substr(1)));
}

bool matches_path(std::string_view pattern, std::string_view path) {
  return pattern.ends_with('*') ? path.starts_with(pattern.substr(0, pattern.size() - 1)) : pattern == path;
}

bool any_matches(const Json& patterns, std::string_view value,
                 bool (*match)(std::string_view, std::string_view)) {
  return std::ranges::any_of(patterns.items(),
                             [&](const Json& pattern) { return match(pattern.as_string(), value); });
}

bool rule_allows(const Json& rule, const RequestAttributes& attributes) {
  if (!any_matches(rule["verbs"], attributes.verb, matches)) return false;
  if (attributes.resource.empty()) return any_matches(rule["nonResourceURLs"], attributes.path, matches_path);
  const auto names = rule["resourceNames"].items();
  return any_matches(rule["apiGroups"], attributes.group, matches) &&
         any_matches(rule["resources"], attributes.resource, matches_resource) &&
         (names.empty() || std::ranges::find(names, Json(attributes.name)) != names.end());
}

bool is_plain_segment(std::string_view segment) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:";
  return !segment.empty() && segment != "." && segment != ".." &&
         segment.find_first_not_of(allowed) == std::string_view::npos;
}

bool declared_rule_allows(const RbacRules::Target& target, const std::set<std::string>& verbs,
                          const RequestAttributes& attributes) {
  return matches_resource(target.resource, attributes.resource) && matches(target.group, attributes.group) &&
         (target.ns.empty() || target.ns == attributes.ns) &&
         (verbs.contains(attributes.verb) || verbs.contains("*")) && !attributes.resource.empty();
}

}  // namespace

std::string rbac_resource_name(std::string_view plural, std::string_view subresource) {
  return subresource.empty() ? std::string(plural) : concat(plural, "/", subresource);
}

RequestAttributes RequestAttributes::of_path(std::string_view path) {
  const auto all = split(path.substr(path.empty() ? 0 : 1), '/');
  if (!path.starts_with('/') || !std::ranges::all_of(all, is_plain_segment)) {
    throw Error(Code::Invalid, concat(quote(path), " is not a plain path of the form /a/b"));
  }

  RequestAttributes attributes{.verb = "get"};
  std::span<const std::string_view> rest;
  if (all.size() > 2 && all[0] == "api") {
    rest = std::span(all).subspan(2);
  } else if (all.size() > 3 && all[0] == "apis") {
    attributes.group = all[1];
    rest = std::span(all).subspan(3);
  } else {
    attributes.path = path;
    return attributes;
  }

  if (rest.size() > 2 && rest[0] == "namespaces" && rest[2] != "status" && rest[2] != "finalize") {
    attributes.ns = rest[1];
    rest = rest.subspan(2);
  }
  attributes.resource = rest.size() > 2 ? concat(rest[0], "/", rest[2]) : std::string(rest[0]);
  if (rest.size() > 1) {
    attributes.name = rest[1];
  } else {
    attributes.verb = "list";
  }
  return attributes;
}

void RbacRules::declare(const Target& target, std::string_view verb) {
  if (target.resource.empty() || target.resource.starts_with('/') || verb.empty()) {
    throw Error(Code::Invalid, "an RBAC rule needs the plural of its kind, and a verb");
  }
  if (!target.optional_role.empty() && !is_dns_label(target.optional_role)) {
    throw Error(Code::Invalid, concat(quote(target.optional_role), " is not a valid role name"));
  }
  declared_[target].emplace(verb);
}

bool RbacRules::names_namespace(std::string_view ns) const {
  return std::ranges::any_of(declared_, [&](const auto& rule) { return rule.first.ns == ns; });
}

bool RbacRules::allows_by_namespace(const RequestAttributes& attributes) const {
  return std::ranges::any_of(declared_, [&](const auto& rule) {
    return !rule.first.ns.empty() && declared_rule_allows(rule.first, rule.second, attributes);
  });
}

bool RbacRules::allows(const RequestAttributes& attributes) const {
  // Every cluster allows everyone to read /version.
  if (attributes.path == "/version") return true;
  for (const auto& [target, verbs] : declared_) {
    if (declared_rule_allows(target, verbs, attributes)) return true;
  }
  return std::ranges::any_of(configured_.items(),
                             [&](const Json& rule) { return rule_allows(rule, attributes); });
}

void RbacRules::check(const RequestAttributes& attributes) const {
  if (allows(attributes)) return;
  const std::string what = attributes.resource.empty() ? concat("nonResourceURLs: [", attributes.path, "]")
                                                       : concat("apiGroups: [", quote(attributes.group),
                                                                "], resources: [", attributes.resource, "]");
  throw Error(Code::Undeclared,
              concat("the plugin lacks the RBAC rule {", what, ", verbs: [", attributes.verb,
                     "]}: declare it in its setup, or add it to its `rights` in the config"));
}

}  // namespace davit::bridge
