#pragma once

#include <davit/webhook.hpp>

namespace kuberik {

/// Admits a valid Movie or Play from someone who could have made its Jobs and claims without it.
davit::Verdict validate(davit::Context& ctx, const davit::Review& review);

}  // namespace kuberik
