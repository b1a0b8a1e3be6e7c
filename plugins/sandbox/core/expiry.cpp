#include "sandbox/core/expiry.hpp"

#include "sandbox/core/idle_policy.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <algorithm>

namespace sandbox {

Expiry Expiry::of(const Json& sandbox, davit::Time now) {
  Expiry expiry;
  try {
    expiry.time = shutdown_time(sandbox);
  } catch (const davit::Error& error) {
    expiry.error = error.what();
  }
  const bool is_shut_down = expiry.time && *expiry.time <= now;
  if (const auto idle = idle_expiry(sandbox)) expiry.time = std::min(*idle, expiry.time.value_or(*idle));
  expiry.has_passed = expiry.time && *expiry.time <= now;
  // A claimed Sandbox that has slept for too long is left to its claim, which would replace it if it were
  // deleted here.
  expiry.deletes_sandbox = expiry.has_passed && sandbox["spec"]["shutdownPolicy"] == "Delete" &&
                           (is_shut_down || !davit::is_controlled_by(sandbox, claim_kind));
  return expiry;
}

}  // namespace sandbox
