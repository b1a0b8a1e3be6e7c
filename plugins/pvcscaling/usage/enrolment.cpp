#include "pvcscaling/usage/enrolment.hpp"

#include "pvcscaling/webhook/injection.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/pod.hpp>
#include <davit/selector.hpp>

#include <algorithm>
#include <tuple>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Key;
using davit::Object;

// The handle's own parse would stay with it, and there can be thousands.
Json parse(const Object& object) {
  return Json::parse(object.text());
}

bool mentions(const Object& object, std::string_view text) {
  return object.text().find(text) != std::string_view::npos;
}

// A Pod that has the sidecar was opted in once, and stays so until it says otherwise.
bool takes_part(const Json& pod) {
  return !davit::has_finished(pod) &&
         (is_opted_in(pod) || (davit::trim(own_annotation(pod, "enabled")).empty() && has_sidecar(pod)));
}

// Only a kubelet measures the claim behind a generic ephemeral volume.
std::vector<std::string> claim_names(const Json& pod, bool with_ephemeral,
                                     std::size_t most = most_claims_per_pod) {
  std::vector<std::string> names;
  for (const Json& volume : pod["spec"]["volumes"].items()) {
    std::string name(volume["persistentVolumeClaim"]["claimName"].as_string());
    if (with_ephemeral && volume["ephemeral"].is_object()) {
      name = davit::concat(pod["metadata"]["name"].as_string(), "-", volume["name"].as_string());
    }
    // The API server takes any text as a claimName, and a long one would make the inspector's status too
    // large.
    if (davit::is_dns_subdomain(name) && std::ranges::count(names, name) == 0)
      names.push_back(std::move(name));
    if (names.size() == most) break;
  }
  return names;
}

/// The order of seniority, for Pods and for inspectors.
std::tuple<std::string, Key> age_of(const Json& object) {
  const Json& metadata = object["metadata"];
  return {std::string(metadata["creationTimestamp"].as_string()),
          {std::string(metadata["namespace"].as_string()), std::string(metadata["name"].as_string())}};
}

// Oldest first.
std::vector<std::shared_ptr<const Holder>> holders_among(const std::vector<Object>& pods,
                                                         bool (*counts)(const Json&), bool with_ephemeral) {
  std::map<std::tuple<std::string, Key>, std::shared_ptr<const Holder>> by_age;
  for (const Object& pod : pods) {
    const Json json = parse(pod);
    if (!counts(json)) continue;
    Holder holder{.pod = pod,
                  .ip = std::string(json["status"]["podIP"].as_string()),
                  .node = std::string(json["spec"]["nodeName"].as_string()),
                  .has_sidecar = has_sidecar(json),
                  .claims = claim_names(json, with_ephemeral, most_claims_per_pod + 1)};
    holder.has_too_many_claims = holder.claims.size() > most_claims_per_pod;
    if (holder.has_too_many_claims) holder.claims.pop_back();
    by_age.emplace(age_of(json), std::make_shared<const Holder>(std::move(holder)));
  }
  std::vector<std::shared_ptr<const Holder>> holders;
  holders.reserve(by_age.size());
  for (auto& [age, holder] : by_age) holders.push_back(std::move(holder));
  return holders;
}

// Those with a policy that are senior to `inspector`, oldest first.
std::vector<Object> elders_of(const Object& inspector, std::vector<Object> elders) {
  std::erase_if(elders, [&](const Object& other) {
    return other.deleting() || other["spec"]["pvcScaling"].is_null() ||
           age_of(other.json()) >= age_of(inspector.json());
  });
  std::ranges::sort(elders, {}, [](const Object& elder) { return age_of(elder.json()); });
  return elders;
}

std::string rival_for(const Context& ctx, const Caches& caches, const Key& key,
                      const std::vector<Object>& elders) {
  if (elders.empty()) return {};
  std::vector<Json> pods;
  for (const Object& pod : ctx.lookup(caches.pods_by_claim, key.to_string())) pods.push_back(parse(pod));
  const auto claim = ctx.get(caches.claims, key);
  for (const Object& elder : elders) {
    const auto enrols = [&](const Json& pod) {
      return named_inspector(pod) == elder.key() && takes_part(pod) &&
             std::ranges::count(claim_names(pod, reads_from_kubelet(elder.json())), key.name) > 0;
    };
    if (std::ranges::any_of(pods, enrols) || (claim && selects(elder, *claim)))
      return elder.key().to_string();
  }
  return {};
}

}  // namespace

Enrolment enrol(const Context& ctx, const Caches& caches, const Object& inspector) {
  Enrolment enrolment;
  if (inspector["spec"]["pvcScaling"].is_null()) return enrolment;

  const bool from_kubelet = reads_from_kubelet(inspector.json());
  for (const auto& holder : holders_among(ctx.lookup(caches.pods_by_inspector, inspector.key().to_string()),
                                          takes_part, from_kubelet)) {
    for (const std::string& name : holder->claims)
      enrolment[{std::string(holder->pod.ns()), name}].holders.push_back(holder);
  }
  for (const Object& claim : from_kubelet ? ctx.list(caches.claims, inspector.ns()) : std::vector<Object>()) {
    if (!selects(inspector, claim)) continue;
    Enrolled& enrolled = enrolment[claim.key()];
    enrolled.is_selected = true;
    enrolled.holders = holders_among(
        ctx.lookup(caches.pods_by_claim, claim.key().to_string()),
        [](const Json& pod) { return !davit::has_finished(pod); }, true);
  }

  const std::vector<Object> elders = elders_of(inspector, ctx.list(caches.inspectors));
  for (auto& [key, enrolled] : enrolment) enrolled.rival = rival_for(ctx, caches, key, elders);
  return enrolment;
}

bool selects(const Object& inspector, const Object& claim) {
  if (!reads_from_kubelet(inspector.json()) || inspector.ns() != claim.ns()) return false;
  try {
    return davit::Selector::from_json(inspector["spec"]["claimSelector"])
        .matches(davit::Selector::Lookup([&](std::string_view key) { return claim.label(key); }));
  } catch (const davit::Error&) {
    return false;  // The inspector's status reports it.
  }
}

std::string rival_among(const Context& ctx, const Caches& caches, const Object& inspector, const Key& claim,
                        std::vector<Object> others) {
  return rival_for(ctx, caches, claim, elders_of(inspector, std::move(others)));
}

bool is_same_spec(const std::optional<Object>& current, const Object& seen) {
  return current && !current->deleting() && current->uid() == seen.uid() &&
         current->generation() == seen.generation();
}

std::vector<Key> inspectors_of(const Object& pod) {
  const auto named = mentions(pod, annotation_prefix) ? named_inspector(parse(pod)) : std::nullopt;
  return named ? std::vector{*named} : std::vector<Key>();
}

std::vector<Key> claims_of(const Object& pod) {
  std::vector<Key> keys;
  if (!mentions(pod, "\"persistentVolumeClaim\"") && !mentions(pod, "\"ephemeral\"")) return keys;
  for (std::string& name : claim_names(parse(pod), true))
    keys.push_back({std::string(pod.ns()), std::move(name)});
  return keys;
}

}  // namespace pvcscaling
