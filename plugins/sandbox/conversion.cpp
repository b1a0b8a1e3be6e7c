#include "conversion.hpp"

#include "names.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::Json;

constexpr std::string_view alpha = "agents.x-k8s.io/v1alpha1";
constexpr std::string_view beta = sandbox_kind.api_version;
// agent-sandbox saves a copy of the v1alpha1 object here. Live fields win over it, so it is never read.
constexpr std::string_view saved_state = "api.agents.x-k8s.io/v1alpha1-sandbox-state";

void erase_and_prune(Json& parent, std::string_view map, std::string_view key) {
  if (!parent[map].contains(key)) return;
  parent.edit(map).erase(key);
  if (parent[map].empty()) parent.erase(map);
}

void to_beta(Json& sandbox) {
  Json& spec = sandbox.edit("spec");
  const bool suspended = spec.erase("replicas") == Json(0);
  spec.set("operatingMode", suspended ? "Suspended" : "Running");
  erase_and_prune(sandbox, "status", "replicas");
}

void to_alpha(Json& sandbox) {
  const int replicas = sandbox.edit("spec").erase("operatingMode") == "Suspended" ? 0 : 1;
  sandbox.edit("spec").set("replicas", replicas);
  sandbox.edit("status").set("replicas", replicas).erase("nodeName");
}

}  // namespace

void convert_sandbox(Json& sandbox, std::string_view api_version) {
  const std::string from(sandbox["apiVersion"].as_string());
  if (from == alpha && api_version == beta) {
    to_beta(sandbox);
  } else if (from == beta && api_version == alpha) {
    to_alpha(sandbox);
  } else {
    throw davit::Error(davit::Code::Invalid,
                       davit::concat("cannot convert from ", from, " to ", api_version));
  }
  erase_and_prune(sandbox.edit("metadata"), "annotations", saved_state);
}

}  // namespace sandbox
