#pragma once

#include "api/request.hpp"
#include "bridge/instance.hpp"
#include "plan/findings.hpp"
#include "plan/kinds.hpp"
#include "plan/overlay.hpp"
#include "webhook/configuration.hpp"

#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// Calls the plugins' own webhooks as the API server would, as far as that is possible without CEL. This
/// class is thread-safe.
class Admission {
 public:
  struct Request {
    const api::Resource& resource;
    Key key;
    std::string subresource;
    /// This is null for a create.
    Json old_object;
    bool dry_run = false;
    /// True for an object from a file and for a test's own request, and false for a plugin's.
    bool is_by_user = false;
  };

  Admission(Kinds& kinds, Overlay& overlay, Findings& findings)
      : kinds_(kinds), overlay_(overlay), findings_(findings) {}

  /// Replaces the webhooks. `webhooks` must have those of all `plugins`. No request may be running.
  void set_webhooks(const webhook::WebhookSet& webhooks, std::list<bridge::Instance>& plugins);

  /// Returns whether any webhook is called for the creation or the update of that resource.
  [[nodiscard]] bool has_webhook_for(const api::Resource& resource) const;

  // `object` is null for a delete. A denial is thrown as the API server's error.

  /// Returns the webhooks that have changed the object.
  std::vector<Author> mutate(const Request& request, Json& object, const os::CancelScope& scope);
  void validate(const Request& request, const Json& object, const os::CancelScope& scope);

 private:
  struct Hook {
    bridge::Instance& plugin;
    const bridge::Handles::Webhook& handle;
    /// The webhook as it would be registered, with its defaults and the namespaces that the host exempts.
    Json settings;
  };

  std::string wanted_api_version(const Hook& hook, const Request& request, const Json& object,
                                 const os::CancelScope& scope);
  bool selects_namespace(const Hook& hook, const Request& request, const Json& object,
                         const os::CancelScope& scope);
  /// Returns the object as the webhook has changed it.
  Json call(const Hook& hook, const Request& request, const Json& object, const os::CancelScope& scope);
  [[nodiscard]] Json in_version(const Json& object, std::string_view api_version) const;

  Kinds& kinds_;
  Overlay& overlay_;
  Findings& findings_;
  std::vector<Hook> mutators_;
  std::vector<Hook> validators_;
};

}  // namespace davit::plan
