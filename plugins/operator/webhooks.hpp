#pragma once

#include "operator/state/admission_policy.hpp"

#include <davit/webhook.hpp>

namespace kuberik {

/// Puts the policy's mark on a Movie or a Play. The API server must call it only for an author who may create
/// the Jobs and PVCs.
davit::Verdict mark(const AdmissionPolicy& policy, davit::Context& ctx, const davit::Review& review,
                    davit::Json& object);

/// Admits a valid Movie or Play from someone who could have made its Jobs and claims without it.
davit::Verdict validate(davit::Context& ctx, const davit::Review& review);

}  // namespace kuberik
