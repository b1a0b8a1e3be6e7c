// Chooses the requests and limits of an added container. Each resource is independent of the others. Its
// candidates are tried in order of preference, and the first that breaks no rule is taken.
//
// LimitRanger runs again after a webhook, and gives the container the defaults that it lacks, whether or not
// they fit. So wherever a LimitRange has a default, the container gets an explicit value.

#include "steps.hpp"

#include <davit/names.hpp>
#include <davit/pod.hpp>
#include <davit/quantity.hpp>
#include <davit/text.hpp>

#include <optional>
#include <set>

namespace davit::detail {
namespace {

using Amount = std::optional<Quantity>;

/// The request and limit of one resource.
struct Amounts {
  Amount request;
  Amount limit;
};

Amount amount_of(const Json& quantity) {
  return quantity.is_null() ? Amount() : Quantity::from_json(quantity);
}

Amount first_set(const Amount& first, const Amount& second) {
  return first ? first : second;
}

Amount lower_of(const Amount& a, const Amount& b) {
  return a && b ? std::min(a, b) : first_set(a, b);
}

// As in the API server's defaulting, a limit with no request is also the request.
Amounts amounts_in(const Json& resources, std::string_view name) {
  const Amount limit = amount_of(resources["limits"][name]);
  return {first_set(amount_of(resources["requests"][name]), limit), limit};
}

// Returns what the containers need together. Native sidecars run beside the init containers that follow them,
// and beside all ordinary containers.
Amount containers_total(const Json& pod, std::string_view name, Amount Amounts::* which) {
  const auto plus = [&](const Amount& total, const Json& container) -> Amount {
    const Amount own = amounts_in(container["resources"], name).*which;
    return total && own ? *total + *own : first_set(total, own);
  };
  Amount running;
  Amount peak;
  for (const Json& container : pod["spec"]["initContainers"].items()) {
    peak = std::max(peak, plus(running, container));
    if (is_native_sidecar(container)) running = plus(running, container);
  }
  for (const Json& container : pod["spec"]["containers"].items()) running = plus(running, container);
  return std::max(peak, running);
}

bool can_overcommit(std::string_view name) {
  return is_one_of(name, {"cpu", "memory", "ephemeral-storage"});
}

// Returns the rule of one LimitRange item that `amounts` break.
std::string broken_limit(const Json& item, std::string_view name, const Amounts& amounts) {
  const auto& [request, limit] = amounts;
  const Amount min = amount_of(item["min"][name]);
  if (min && (!request || lower_of(request, limit) < min)) return concat("a minimum of ", min->to_string());
  const Amount max = amount_of(item["max"][name]);
  if (max && (!limit || std::max(request, limit) > max)) return concat("a maximum of ", max->to_string());
  const Amount ratio = amount_of(item["maxLimitRequestRatio"][name]);
  if (!ratio) return {};
  const auto milli = [](const Amount& amount) {
    return static_cast<double>(amount.value_or(Quantity()).as_milli());
  };
  const bool is_within =
      milli(request) > 0 && milli(limit) > 0 && milli(limit) / milli(request) * 1000 <= milli(ratio);
  return is_within ? "" : concat("a maxLimitRequestRatio of ", ratio->to_string());
}

/// The rules for one resource, such as "cpu", of a container that is added to `original`, whose QoS class is
/// `qos`.
class ResourceRules {
 public:
  ResourceRules(const Json& original, std::string_view qos, const NamespacePolicy& policy,
                std::string_view name)
      : qos_(qos), policy_(policy), name_(name), pod_level_(original["spec"]["resources"]) {}

  /// Returns the amounts to try for a container of `pod`, best first. There is at least one.
  [[nodiscard]] std::vector<Amounts> candidates(const Json& pod, const Json& container,
                                                const SidecarDefaults& defaults) const {
    const Amounts stated = amounts_in(container["resources"], name_);
    // A container shares the Pod-level resources without requests of its own, and any request would take a
    // Pod out of the class BestEffort.
    const bool takes_defaults = pod_level_.empty() && qos_ != "BestEffort";
    const Amounts preferred = takes_defaults ? amounts_in(defaults.resources, name_) : Amounts();

    std::vector<Amounts> all;
    for (const Amount& limit :
         limit_candidates(stated, preferred, amount_of(defaults.fallback_limits[name_]))) {
      for (const Amount& request : request_candidates(stated, preferred, limit))
        all.push_back({request, limit});
    }
    if (stated.request && can_share_pod_request(pod)) {
      for (std::size_t i = 0, count = all.size(); i < count; ++i)
        all.push_back({least_request(), all[i].limit});
    }
    if (all.empty()) all.push_back(stated);
    return all;
  }

  [[nodiscard]] std::string broken_by_container(const Json& container) const {
    const Amounts amounts = amounts_in(container["resources"], name_);
    if (amounts.request.value_or(Quantity()) < Quantity())
      return concat("its ", name_, " request is negative");
    if (amounts.limit && amounts.request > amounts.limit)
      return concat("its ", name_, " request is above its limit");
    if (!can_overcommit(name_) && amounts.request != amounts.limit)
      return concat("its ", name_, " request must equal its limit");
    // The API server compares only ordinary containers with the Pod-level limit.
    if (container["restartPolicy"].is_null() && pod_limit() && amounts.limit > pod_limit())
      return concat("its ", name_, " limit is above the Pod-level limit of ", pod_limit()->to_string());
    return broken_limit_range("Container", amounts);
  }

  [[nodiscard]] std::string broken_by_pod(const Json& pod) const {
    if (pod_level_.empty() && policy_.limit_ranges.empty()) return {};
    const Amount requested = containers_total(pod, name_, &Amounts::request);
    const Amount pod_request = amount_of(pod_level_["requests"][name_]);
    if (const Amount room = first_set(pod_request, pod_limit()); room && requested > room) {
      return concat("the containers would request ", requested->to_string(), " of ", name_,
                    ", but the Pod-level resources have only ", room->to_string());
    }
    return broken_limit_range("Pod", {first_set(pod_request, requested),
                                      first_set(pod_limit(), containers_total(pod, name_, &Amounts::limit))});
  }

 private:
  [[nodiscard]] std::vector<Amount> limit_candidates(const Amounts& stated, const Amounts& preferred,
                                                     const Amount& fallback) const {
    if (stated.limit) return {stated.limit};
    const Amount lowest = std::max(min(), stated.request);
    const Amount highest = lower_of(container_rule("max"), pod_limit());
    const auto clamped = [&](const Amount& limit) { return lower_of(std::max(limit, lowest), highest); };
    std::vector<Amount> limits;
    if (preferred.limit) limits.push_back(clamped(preferred.limit));
    limits.push_back(container_rule("default"));
    for (const Amount& limit : {clamped(fallback), stated.request}) {
      if (limit > Quantity()) limits.push_back(limit);
    }
    return limits;
  }

  [[nodiscard]] std::vector<Amount> request_candidates(const Amounts& stated, const Amounts& preferred,
                                                       const Amount& limit) const {
    if (must_stay_guaranteed())
      return limit ? std::vector{std::max(stated.request, limit)} : std::vector<Amount>();
    if (stated.request) return {stated.request};
    std::vector<Amount> requests;
    if (preferred.request) requests.push_back(std::max(preferred.request, min()));
    requests.push_back(first_set(container_rule("defaultRequest"), limit));
    if (limit) requests.push_back(limit);
    requests.emplace_back(least_request());
    return requests;
  }

  // The API server defaults a Pod-level request to the total of the containers before webhooks run, which
  // leaves no room for another request. A sidecar can then do without its own, as long as the Pod-level limit
  // has room.
  [[nodiscard]] bool can_share_pod_request(const Json& pod) const {
    return pod_level_["requests"].contains(name_) &&
           (!pod_limit() || containers_total(pod, name_, &Amounts::request) <= pod_limit());
  }

  [[nodiscard]] Quantity least_request() const { return min().value_or(Quantity()); }

  [[nodiscard]] bool must_stay_guaranteed() const {
    return is_one_of(name_, {"cpu", "memory"}) && pod_level_.empty() && qos_ == "Guaranteed";
  }

  [[nodiscard]] Amount pod_limit() const { return amount_of(pod_level_["limits"][name_]); }
  [[nodiscard]] Amount min() const { return container_rule("min"); }

  // Returns a field of the LimitRanges for containers. Among several, the highest minimum wins, and the
  // lowest of any other value.
  [[nodiscard]] Amount container_rule(std::string_view field) const {
    Amount found;
    for (const Json& range : policy_.limit_ranges) {
      for (const Json& item : range["spec"]["limits"].items()) {
        const Amount value = item["type"] == "Container" ? amount_of(item[field][name_]) : Amount();
        found = field == "min" ? std::max(found, value) : lower_of(found, value);
      }
    }
    return found;
  }

  [[nodiscard]] std::string broken_limit_range(std::string_view type, const Amounts& amounts) const {
    for (const Json& range : policy_.limit_ranges) {
      for (const Json& item : range["spec"]["limits"].items()) {
        const std::string rule = item["type"] == type ? broken_limit(item, name_, amounts) : "";
        if (!rule.empty())
          return concat("LimitRange ", range["metadata"]["name"].as_string(), " sets ", rule, " for ", name_,
                        " per ", type);
      }
    }
    return {};
  }

  const std::string_view qos_;
  const NamespacePolicy& policy_;
  const std::string_view name_;
  const Json& pod_level_;
};

std::set<std::string> resource_names(const Json& container, const NamespacePolicy& policy) {
  std::set<std::string> names{"cpu", "memory"};
  const auto add_from = [&](const Json& lists) {
    for (const auto& [field, list] : lists.members()) {
      for (const auto& [name, quantity] : list.members()) names.insert(name);
    }
  };
  add_from(container["resources"]);
  for (const Json& range : policy.limit_ranges) {
    for (const Json& item : range["spec"]["limits"].items()) {
      if (is_one_of(item["type"], {"Container", "Pod"})) add_from(item);
    }
  }
  return names;
}

// Returns `container` with these amounts. A quantity that already has its value keeps its spelling.
Json with_amounts(Json container, std::string_view name, const Amounts& amounts) {
  for (const auto& [list, amount] :
       {std::pair("requests", amounts.request), std::pair("limits", amounts.limit)}) {
    if (amount && amount != amount_of(container["resources"][list][name]))
      container.edit("resources").edit(list).set(name, amount->to_string());
  }
  return container;
}

std::string fit_resource(const Json& original, const Json& pod, Json& container, std::string_view name,
                         const ResourceRules& rules, const SidecarDefaults& defaults) {
  // If the Pod breaks a rule by itself, the API server will say so, and the sidecar is not to blame.
  const bool was_valid = rules.broken_by_pod(original).empty();
  const Json stated = container;
  std::string obstacle;
  for (const Amounts& candidate : rules.candidates(pod, stated, defaults)) {
    container = with_amounts(stated, name, candidate);
    std::string broken = rules.broken_by_container(container);
    if (broken.empty() && was_valid) broken = rules.broken_by_pod(pod);
    if (broken.empty()) return {};
    if (obstacle.empty()) obstacle = std::move(broken);
  }
  return obstacle;
}

}  // namespace

std::string_view qos_class(const Json& pod) {
  const std::vector<const Json*> holders =
      pod["spec"]["resources"].empty() ? all_containers(pod) : std::vector{&pod["spec"]};
  bool has_any = false;
  bool all_equal = true;
  for (const Json* holder : holders) {
    for (const std::string_view name : {"cpu", "memory"}) {
      const auto [request, limit] = amounts_in((*holder)["resources"], name);
      has_any = has_any || std::max(request, limit) > Quantity();
      all_equal = all_equal && limit > Quantity() && request == limit;
    }
  }
  if (!has_any) return "BestEffort";
  return all_equal ? "Guaranteed" : "Burstable";
}

std::string fit_resources(const Json& original, std::string_view qos, const Json& pod, Json& container,
                          const NamespacePolicy& policy, const SidecarDefaults& defaults) {
  for (const std::string& name : resource_names(container, policy)) {
    if (!can_overcommit(name) && !name.starts_with("hugepages-") &&
        (name.find('/') == std::string::npos || !is_label_key(name)))
      return concat(quote(name), " is not the name of a resource");
    std::string obstacle =
        fit_resource(original, pod, container, name, ResourceRules(original, qos, policy, name), defaults);
    if (!obstacle.empty()) return obstacle;
  }
  return {};
}

}  // namespace davit::detail
