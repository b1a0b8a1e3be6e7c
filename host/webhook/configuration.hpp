// What the API server is told about a host's webhooks. Nothing here does I/O.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace davit::webhook {

/// Every conversion is served on this path, and routed by the kind of each object.
inline constexpr std::string_view conversion_path = "/convert";

struct Webhook {
  /// Fully qualified, as in "labels.example.com".
  std::string name;
  std::string path;
  bool mutating = false;
  /// The members of a Mutating- or ValidatingWebhook that the plugin chose: `rules`, and any of
  /// `failurePolicy`, `matchConditions`, `matchPolicy`, `namespaceSelector`, `objectSelector`,
  /// `reinvocationPolicy`, `sideEffects` and `timeoutSeconds`.
  Json settings;

  bool operator==(const Webhook&) const = default;
};

/// A host's webhooks, and how the API server reaches them.
struct Registration {
  /// The host's name, which is also that of its two webhook configurations.
  std::string host;
  std::string own_namespace;
  /// Without a slash at its end. Empty: the Service, on port 443.
  std::string url;
  std::string service_namespace;
  std::string service_name;
  /// The namespaces that the host is confined to. None: all.
  std::vector<std::string> namespaces;
  /// In the order in which they are called.
  std::vector<Webhook> webhooks;
  /// The names of the CRDs that the host converts.
  std::vector<std::string> converted_crds;

  [[nodiscard]] bool empty() const noexcept { return webhooks.empty() && converted_crds.empty(); }
  bool operator==(const Registration&) const = default;
};

/// The DNS name or IP address that the API server expects in the certificate.
std::string server_name(const Registration& registration);

/// The Secret in which replicas share self-issued certificates.
std::string secret_name(const Registration& registration);

/// The Mutating- or ValidatingWebhookConfiguration, or null if there is no webhook of that type.
/// `authorities` is PEM; without any, there is no `caBundle`. The webhooks are spelt as the API server
/// stores them, defaults included, so any difference from a live object is real.
Json webhook_configuration(const Registration& registration, bool mutating, std::string_view authorities);

/// `spec.conversion` for a CRD that the host converts.
Json conversion_settings(const Registration& registration, std::string_view authorities);

}  // namespace davit::webhook
