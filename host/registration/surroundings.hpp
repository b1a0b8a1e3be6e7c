#pragma once

#include "registration/options.hpp"
#include "webhook/configuration.hpp"

#include <functional>

namespace davit::api {
class Client;
}
namespace davit::cache {
class Registry;
}
namespace davit::client {
class Ownership;
}

namespace davit::registration {

/// What the parts of a steward share. It outlives them.
struct Surroundings {
  api::Client& client;
  cache::Registry& caches;
  const client::Ownership& ownership;
  const webhook::Registration registration;
  const Options options;
  /// Asks for another round. Safe from any thread.
  const std::function<void()> wake;
};

}  // namespace davit::registration
