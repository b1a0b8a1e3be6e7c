#pragma once

#include "api/request.hpp"
#include "cache/informer.hpp"
#include "client/operation.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <davit/json.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace davit::api {
class Client;
}
namespace davit::cache {
class InformerFactory;
}

namespace davit::client {

[[nodiscard]] api::Resource crd_resource();

/// Sends the host's own requests about one object, such as its Lease or a CRD. Except for creation, they have
/// forms that RBAC can limit to the object's name. They do not update the caches.
class NamedObject {
 public:
  struct Watch {
    std::shared_ptr<cache::Informer> informer;
    os::Cleanup subscription;
  };

  NamedObject(api::Client& client, api::Resource resource, std::string ns, std::string name)
      : client_(client), resource_(std::move(resource)), ns_(std::move(ns)), name_(std::move(name)) {}

  /// Returns a host's MutatingWebhookConfiguration or ValidatingWebhookConfiguration.
  static NamedObject configuration(api::Client& client, const std::string& host, bool mutating);

  static NamedObject crd(api::Client& client, std::string name);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Describes the object for logs, as in "Secret a/b".
  [[nodiscard]] std::string title() const;
  /// Returns an object that has only this apiVersion, kind, namespace and name.
  [[nodiscard]] Json blank() const;

  /// Watches this one object. `keep` has the meaning of `cache::WatchSpec::keep`.
  Watch watch(cache::InformerFactory& caches, std::vector<std::string> keep,
              cache::Informer::Handler handler) const;

  /// Sends `operation`, with this object's namespace and name, and returns the response's body.
  std::string send(Operation operation, const os::CancelScope& scope) const;
  /// Returns the object, or null if it does not exist.
  [[nodiscard]] Json read(const os::CancelScope& scope) const;
  /// Updates the object if `object` has a resourceVersion, and otherwise creates it. Returns the new
  /// resourceVersion.
  std::string save(const Json& object, const os::CancelScope& scope) const;
  /// Sends a merge patch of the differences, on condition that the object still has the resourceVersion of
  /// `before`. The two may be partial objects.
  void patch(const Json& before, const Json& after, const os::CancelScope& scope) const;
  void remove(std::string_view version, const os::CancelScope& scope) const;

 private:
  api::Client& client_;
  api::Resource resource_;
  std::string ns_;
  std::string name_;
};

}  // namespace davit::client
