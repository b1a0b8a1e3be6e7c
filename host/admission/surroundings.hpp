#pragma once

#include "admission/registration.hpp"
#include "admission/steward.hpp"

#include <functional>

namespace davit::admission {

/// What the parts of a steward share. It outlives them.
struct Surroundings {
  api::Client& client;
  cache::Registry& caches;
  const runtime::Ownership& ownership;
  const Registration registration;
  const Steward::Options options;
  /// Asks for another round. Safe from any thread.
  const std::function<void()> wake;
};

}  // namespace davit::admission
