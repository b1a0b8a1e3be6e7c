#include "sandbox/extensions/api/conversion.hpp"

#include "sandbox/core/conversion.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <string>

namespace sandbox {
namespace {

using davit::concat;
using davit::Json;

// These annotations hold the fields that v1alpha1 lacks. The conversion to v1beta1 moves them back into the
// spec.
constexpr std::string_view policy_annotation = "api.agents.x-k8s.io/v1beta1-volume-claim-templates-policy";
constexpr std::string_view volumes_annotation = "api.agents.x-k8s.io/v1beta1-volume-claim-templates";
constexpr std::string_view pool_annotation = "api.agents.x-k8s.io/v1beta1-warm-pool-ref";

constexpr std::string_view shadow_prefix = "shadow-pool-";

/// The fields by which a v1alpha1 claim refers to its template and its pool.
struct AlphaReference {
  std::string template_name;
  std::string pool;

  static AlphaReference of(const Json& spec) {
    return {std::string(spec["sandboxTemplateRef"]["name"].as_string()),
            std::string(spec["warmpool"].as_string())};
  }
  [[nodiscard]] bool names_a_pool() const { return !pool.empty() && pool != "default" && pool != "none"; }
  [[nodiscard]] Json to_spec() const {
    Json spec{{"sandboxTemplateRef", {{"name", template_name}}}};
    return pool.empty() ? spec : spec.set("warmpool", pool);
  }
};

// Removes an annotation and returns its JSON, or null. Any client can write an annotation, so one that does
// not parse must not fail the conversion and make the object unreadable.
Json take_json(Json& object, std::string_view key) {
  const Json text = take_annotation(object, key);
  try {
    return text.is_string() ? Json::parse(text.as_string()) : Json();
  } catch (const davit::Error&) {
    return {};
  }
}

std::string_view bound_name(const Json& claim) {
  return claim["status"]["sandbox"]["name"].as_string();
}

std::string_view without_last_segment(std::string_view name) {
  return name.substr(0, name.rfind('-'));
}

std::string pool_name_for(const AlphaReference& alpha, const Json& claim) {
  if (alpha.names_a_pool()) return alpha.pool;
  const std::string_view bound = bound_name(claim);
  if (!bound.empty() && claim["metadata"]["name"] != bound) return std::string(without_last_segment(bound));
  return concat(shadow_prefix, alpha.template_name);
}

AlphaReference alpha_reference_for(const std::string& reference, const Json& claim,
                                   const AlphaReference& saved) {
  if (!saved.template_name.empty()) {
    const std::string& name = saved.names_a_pool() ? saved.pool : saved.template_name;
    const std::string_view bound = bound_name(claim);
    const bool fits = reference == name || reference == concat(shadow_prefix, name) ||
                      (!bound.empty() && (reference == bound || reference == without_last_segment(bound)));
    return fits ? saved : AlphaReference{saved.template_name, reference};
  }
  if (reference.starts_with(shadow_prefix)) return {reference.substr(shadow_prefix.size()), "default"};
  return {reference, reference};
}

void claim_to_v1beta1(Json& claim) {
  const AlphaReference alpha = AlphaReference::of(claim["spec"]);
  const Json pool = take_json(claim, pool_annotation);
  const Json volumes = take_json(claim, volumes_annotation);
  const bool unchanged = pool["name"].is_string() && pool["shownAs"] == alpha.to_spec();
  const Json reference = unchanged ? pool["name"] : Json(pool_name_for(alpha, claim));

  annotate(claim, saved_state_key(claim), Json{{"spec", alpha.to_spec()}}.dump());
  Json& spec = claim.edit("spec");
  spec.erase("sandboxTemplateRef");
  spec.erase("warmpool");
  spec.set("warmPoolRef", {{"name", reference}});
  if (volumes.is_array()) spec.set("volumeClaimTemplates", volumes);
}

void claim_to_v1alpha1(Json& claim) {
  const AlphaReference saved = AlphaReference::of(take_json(claim, saved_state_key(claim))["spec"]);
  const std::string reference(claim.edit("spec").erase("warmPoolRef")["name"].as_string());
  const Json volumes = claim.edit("spec").erase("volumeClaimTemplates");
  const AlphaReference alpha = alpha_reference_for(reference, claim, saved);
  const Json shown = alpha.to_spec();

  for (const auto& [key, value] : shown.members()) claim.edit("spec").set(key, value);
  if (!volumes.is_null()) annotate(claim, volumes_annotation, volumes.dump());
  // Some pool names, such as "default", would not survive the round trip, so they are saved in an annotation.
  if (pool_name_for(alpha, claim) != reference)
    annotate(claim, pool_annotation, Json{{"name", reference}, {"shownAs", shown}}.dump());
}

}  // namespace

void convert_template(Json& object, std::string_view api_version) {
  constexpr std::string_view field = "volumeClaimTemplatesPolicy";
  take_annotation(object, saved_state_key(object));
  if (!is_to_v1beta1(object, api_version)) {
    const Json policy = object.edit("spec").erase(field);
    if (policy.is_string()) annotate(object, policy_annotation, policy.as_string());
    return;
  }
  const Json policy = take_annotation(object, policy_annotation);
  if (policy.is_null()) return;
  if (policy != "Disallowed" && policy != "Allowed" && policy != "Overrides") {
    throw davit::Error(davit::Code::Invalid, concat("the annotation ", policy_annotation,
                                                    " must be Disallowed, Allowed or Overrides"));
  }
  object.edit("spec").set(field, policy);
}

void convert_pool(Json& pool, std::string_view api_version) {
  take_annotation(pool, saved_state_key(pool));
  if (is_to_v1beta1(pool, api_version)) return;
  pool.edit("spec").set("replicas", pool["spec"]["replicas"].as_int(1));
  if (pool["status"].is_object()) pool.edit("status").erase("observedGeneration");
}

void convert_claim(Json& claim, std::string_view api_version) {
  is_to_v1beta1(claim, api_version) ? claim_to_v1beta1(claim) : claim_to_v1alpha1(claim);
}

}  // namespace sandbox
