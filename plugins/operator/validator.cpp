#include "validator.hpp"

#include "movie.hpp"
#include "script.hpp"

#include <davit/access.hpp>

namespace kuberik {

davit::Verdict validate(davit::Context& ctx, const davit::Review& review) {
  constexpr int unprocessable = 422;
  const Json& object = review.object();
  const bool is_play = object["kind"] == play_kind.name;
  if (review.operation() == "UPDATE") {
    if (object["spec"] == review.old_object()["spec"]) return davit::allow();
    if (is_play) return davit::deny("spec: a Play's spec cannot be changed", unprocessable);
  }

  const Json& user = review.request()["userInfo"];
  const Json& spec = is_play ? object["spec"] : object["spec"]["template"]["spec"];
  std::vector<davit::Kind> made{davit::kinds::job};
  if (!spec["volumeClaimTemplates"].empty()) made.push_back(davit::kinds::persistent_volume_claim);
  for (const davit::Kind& kind : made) {
    const davit::Action action{.verb = "create",
                               .group = davit::group_of(kind.api_version),
                               .resource = kind.plural,
                               .ns = review.ns()};
    if (davit::is_allowed(ctx, user, action)) continue;
    return davit::deny(davit::concat("a ", object["kind"].as_string(), " creates ", kind.plural, ", which ",
                                     davit::quote(user["username"].as_string()), " may not do in namespace ",
                                     review.ns()));
  }

  try {
    if (is_play) {
      read_play(object);
    } else {
      read_movie(object);
    }
  } catch (const Problem& problem) {
    return davit::deny(problem.what(), unprocessable);
  }
  return davit::allow();
}

}  // namespace kuberik
