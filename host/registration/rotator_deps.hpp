#pragma once

#include "registration/options.hpp"
#include "webhook/configuration.hpp"

#include <functional>

namespace davit::api {
class Client;
}
namespace davit::cache {
class InformerFactory;
}
namespace davit::client {
class OwnerRefSetter;
}

namespace davit::registration {

/// The dependencies that the parts of a `CertRotator` share. This struct outlives those parts.
struct RotatorDeps {
  api::Client& client;
  cache::InformerFactory& caches;
  const client::OwnerRefSetter& owner_setter;
  const webhook::WebhookSet webhook_set;
  const Options options;
  /// Requests another reconcile. Any thread may call it.
  const std::function<void()> trigger;
};

}  // namespace davit::registration
