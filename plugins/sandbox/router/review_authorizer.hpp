#pragma once

#include "sandbox/router/authorizer.hpp"
#include "sandbox/router/periodic_tasks.hpp"
#include "sandbox/router/review_cache.hpp"
#include "sandbox/router/settings.hpp"

#include <davit/serve.hpp>
#include <davit/setup.hpp>

#include <mutex>
#include <string>
#include <vector>

namespace sandbox::router {

/// Admits the users of the cluster, by a TokenReview. With `AuthMode::Rbac`, a SubjectAccessReview must also
/// show that the user may create `sandboxes/proxy` on the Sandbox.
class ReviewAuthorizer final : public Authorizer {
 public:
  ReviewAuthorizer(davit::Setup& setup, const davit::Listener& listener, PeriodicTasks& tasks,
                   const Settings& settings);

  Authorization authorize(davit::Context& ctx, const Caller& caller, const davit::Key& sandbox) override;

 private:
  davit::Controller declare_queue(davit::Setup& setup, std::string_view name);
  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);
  Verdict ask(davit::Context& ctx, const Review& review) const;

  const davit::Listener& listener_;
  const std::vector<std::string> audiences_;
  const bool checks_access_;
  davit::Controller known_tokens_;
  davit::Controller new_tokens_;

  std::mutex mutex_;
  ReviewCache reviews_;
};

}  // namespace sandbox::router
