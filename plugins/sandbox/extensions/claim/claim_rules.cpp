#include "sandbox/extensions/claim/claim_rules.hpp"

#include "sandbox/core/names.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>

namespace sandbox {
namespace {

using davit::concat;

// Kubernetes acts on annotations under these domains. A label may be under them if `label_domains` allows it.
constexpr auto cluster_domains = std::to_array<std::string_view>({"kubernetes.io", "k8s.io"});

// davit's plugins act on labels and annotations under these domains.
constexpr auto plugin_domains = std::to_array<std::string_view>({
    "agents.x-k8s.io",
    "atomix.io",
    "cocoonstack.io",
    "davit",
    "davit.dev",
    "gardener.cloud",
    "kuberik.io",
    "pvc-autoscaler-operator.kubernetes.io",
});

bool is_under(std::string_view key, const auto& domains) {
  const auto slash = key.find('/');
  const std::string prefix = concat(".", slash == std::string_view::npos ? "" : key.substr(0, slash));
  return std::ranges::any_of(domains,
                             [&](std::string_view domain) { return prefix.ends_with(concat(".", domain)); });
}

// The sidecar plugin reads the annotations "PLUGIN/inject", "VERSION.PLUGIN/port" and
// "VERSION.PLUGIN/status". A StoragePlugin can have any name, so these are matched by suffix.
bool is_for_a_storage_driver(std::string_view key) {
  return key.ends_with("/inject") || key.ends_with("/status") ||
         (key.ends_with("/port") && key != "prometheus.io/port");
}

}  // namespace

std::optional<std::string> MetadataRules::violation(std::string_view map, std::string_view key,
                                                    std::string_view value) const {
  const bool is_label = map == "labels";
  const auto describe = [&](const auto&... why) {
    return concat(is_label ? "the label " : "the annotation ", davit::quote(key), why...);
  };
  if (!davit::is_label_key(key)) return describe(" has an invalid key");
  if (is_label && !davit::is_label_value(value)) return describe(" has an invalid value");
  if (allowed_keys.contains(key)) return std::nullopt;

  // Labels need an allowed domain, because Services, NetworkPolicies and PodDiskInspectors can select by any
  // label.
  if (is_label && !is_under(key, label_domains))
    return describe(" is not under an allowed domain: ", davit::join(label_domains, ", "));
  const bool reserved_annotation = (is_under(key, cluster_domains) && key != annotations::safe_to_evict) ||
                                   is_for_a_storage_driver(key) || profile_keys.contains(key);
  if (is_under(key, plugin_domains) || (!is_label && reserved_annotation))
    return describe(" is reserved, and the setting claims.allowedKeys does not list it");
  return std::nullopt;
}

std::optional<std::string> MetadataRules::violation(const davit::Json& metadata) const {
  for (const std::string_view map : {"labels", "annotations"}) {
    for (const auto& [key, value] : metadata[map].members()) {
      if (auto why = violation(map, key, value.as_string())) return why;
    }
  }
  return std::nullopt;
}

}  // namespace sandbox
