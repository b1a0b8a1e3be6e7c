// Builds the webhook configurations and the CRD conversion settings of a host. Nothing here does I/O.
#pragma once

#include <davit/json.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace davit::webhook {

/// Every conversion is served on this path, and routed by the kind of each object.
inline constexpr std::string_view conversion_path = "/convert";

/// This annotation of a webhook configuration lists the plugins whose webhooks it has, separated by commas.
inline constexpr std::string_view plugins_annotation = "davit/plugins";

struct Webhook {
  /// The name is fully qualified, as in "labels.example.com".
  std::string name;
  std::string path;
  bool mutating = false;
  /// The fields of a MutatingWebhook or ValidatingWebhook that the plugin chose: `rules`, and any of
  /// `failurePolicy`, `matchConditions`, `matchPolicy`, `namespaceSelector`, `objectSelector`,
  /// `reinvocationPolicy`, `sideEffects` and `timeoutSeconds`.
  Json settings;
  /// The plugin that serves it. This is set only in a `WebhookSet`.
  std::string plugin;

  bool operator==(const Webhook&) const = default;
};

/// A host's webhooks, and how the API server reaches them.
struct WebhookSet {
  enum class Move : std::uint8_t { In, Out };

  /// The host's name, which is also that of its two webhook configurations.
  std::string host;
  std::string own_namespace;
  /// The URL has no trailing slash. If it is empty, the API server uses the Service, on port 443.
  std::string url;
  std::string service_namespace;
  std::string service_name;
  /// The namespaces of a namespace-scoped host. If there are none, the webhooks apply to all.
  std::vector<std::string> namespaces;
  /// The webhooks are in the order in which the API server calls them.
  std::vector<Webhook> webhooks;
  /// The names of the CRDs that the host converts.
  std::vector<std::string> converted_crds;
  /// For each of those whose plugin has its own Lease, that Lease as "NAMESPACE/NAME".
  std::map<std::string, std::string> leases_by_crd;
  /// For each of those whose plugin is moving between hosts of the release, the direction.
  std::map<std::string, Move> moves_by_crd;
  /// See `config::Config::release`.
  std::string release;
  /// True if the host also serves webhooks that it does not register at present, because they are moving.
  bool serves_unregistered = false;

  [[nodiscard]] bool empty() const noexcept {
    return webhooks.empty() && converted_crds.empty() && !serves_unregistered;
  }
  bool operator==(const WebhookSet&) const = default;
};

/// Returns the DNS name or IP address that the API server expects in the serving certificate.
std::string server_name(const WebhookSet& webhook_set);

/// Returns the name of the Secret in which replicas share self-issued certificates.
std::string secret_name(const WebhookSet& webhook_set);

/// Returns the MutatingWebhookConfiguration or ValidatingWebhookConfiguration, or null if there is no webhook
/// of that type. `ca_certs` is PEM, and if it is empty there is no `caBundle`. The webhooks have the form in
/// which the API server stores them, with all defaults, so any difference from a live object is a real one.
Json webhook_configuration(const WebhookSet& webhook_set, bool mutating, std::string_view ca_certs);

/// Returns `spec.conversion` for a CRD that the host converts.
Json conversion_settings(const WebhookSet& webhook_set, std::string_view ca_certs);

}  // namespace davit::webhook
