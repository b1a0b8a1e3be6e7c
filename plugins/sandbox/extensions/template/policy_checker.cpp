#include "sandbox/extensions/template/policy_checker.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sandbox {

using davit::Context;
using davit::Object;

std::optional<PolicyProblem> PolicyChecker::check_template(const Context& ctx,
                                                           const Object& sandbox_template) const {
  const auto policy = ctx.get(caches_.policies, policy_key(sandbox_template.key()));
  return check_policy(sandbox_template.json(), json_of(policy), router_);
}

std::optional<PolicyProblem> PolicyChecker::check_sandbox(const Context& ctx, const Object& sandbox) const {
  const std::string_view hash = template_hash_of(sandbox.json());
  if (hash.empty()) return std::nullopt;
  if (const auto source = template_of(ctx, sandbox); source && !source->deleting())
    return check_template(ctx, *source);

  // The template was deleted, or has not been restored yet. Its NetworkPolicy can exist without it.
  if (davit::annotation(sandbox.json(), annotations::policy_management) == "Unmanaged") return std::nullopt;
  const auto selects_it = [&](const Object& policy) {
    return policy["spec"]["podSelector"] == selector_of(hash);
  };
  if (std::ranges::any_of(ctx.lookup(caches_.policies_by_hash, hash_key(sandbox.ns(), hash)), selects_it))
    return std::nullopt;
  return PolicyProblem{
      davit::concat("neither the SandboxTemplate ",
                    davit::quote(davit::annotation(sandbox.json(), annotations::template_name)),
                    " nor its NetworkPolicy exists")};
}

std::optional<Object> PolicyChecker::template_of(const Context& ctx, const Object& sandbox) const {
  std::vector<Object> found =
      ctx.lookup(caches_.templates_by_hash, hash_key(sandbox.ns(), template_hash_of(sandbox.json())));
  if (found.empty()) return std::nullopt;
  // Two template names can have the same hash, so prefer the one that the Sandbox's annotation names.
  const auto named =
      std::ranges::find(found, davit::annotation(sandbox.json(), annotations::template_name), &Object::name);
  return std::move(named == found.end() ? found.front() : *named);
}

}  // namespace sandbox
