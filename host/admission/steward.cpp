#include "admission/steward.hpp"

namespace davit::admission {

// It has no source of certificates yet, so it is never ready.
class Steward::Impl {};

Steward::Steward(api::Client&, cache::Registry&, const runtime::Ownership&, telemetry::Metrics&, Registration,
                 Options, Serve) {}

Steward::~Steward() = default;

bool Steward::ready() const {
  return impl_ != nullptr;
}

}  // namespace davit::admission
