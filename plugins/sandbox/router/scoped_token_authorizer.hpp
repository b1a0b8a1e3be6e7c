#pragma once

#include "sandbox/router/authorizer.hpp"
#include "sandbox/router/periodic_tasks.hpp"
#include "sandbox/router/recent_map.hpp"
#include "sandbox/router/scoped_token.hpp"

#include <davit/setup.hpp>

#include <mutex>
#include <string>

namespace sandbox::router {

/// Admits the holders of scoped tokens, and follows the changes of the file that holds the secret.
class ScopedTokenAuthorizer final : public Authorizer {
 public:
  /// The plugin fails to start if the file has no valid secret. If that happens later, the previous secret
  /// stays in use.
  ScopedTokenAuthorizer(davit::Setup& setup, PeriodicTasks& tasks, std::string secret_file);

  Authorization authorize(davit::Context& ctx, const Caller& caller, const davit::Key& sandbox) override;

 private:
  void load_secret(const davit::Context& ctx);

  const std::string secret_file_;

  std::mutex mutex_;
  std::string secret_;
  /// The scopes of the tokens that `secret_` has verified, by the tokens' digests.
  RecentMap<TokenScope> verified_;
};

}  // namespace sandbox::router
