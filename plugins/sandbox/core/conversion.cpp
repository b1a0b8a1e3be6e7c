#include "sandbox/core/conversion.hpp"

#include <davit/error.hpp>
#include <davit/kind.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::Json;

Json erase_and_prune(Json& parent, std::string_view map, std::string_view key) {
  if (!parent[map].contains(key)) return {};
  Json value = parent.edit(map).erase(key);
  if (parent[map].empty()) parent.erase(map);
  return value;
}

}  // namespace

void convert_sandbox(Json& sandbox, std::string_view api_version) {
  if (is_to_v1beta1(sandbox, api_version)) {
    const bool suspended = sandbox.edit("spec").erase("replicas") == Json(0);
    sandbox.edit("spec").set("operatingMode", suspended ? "Suspended" : "Running");
    erase_and_prune(sandbox, "status", "replicas");
  } else {
    const int replicas = sandbox.edit("spec").erase("operatingMode") == "Suspended" ? 0 : 1;
    sandbox.edit("spec").set("replicas", replicas);
    sandbox.edit("status").set("replicas", replicas).erase("nodeName");
  }
  // The object's own fields take precedence over agent-sandbox's saved copy, so the copy is removed unread.
  take_annotation(sandbox, saved_state_key(sandbox));
}

bool is_to_v1beta1(const Json& object, std::string_view api_version) {
  const std::string_view from = davit::version_of(object["apiVersion"].as_string());
  const std::string_view to = davit::version_of(api_version);
  if (from == "v1alpha1" && to == "v1beta1") return true;
  if (from == "v1beta1" && to == "v1alpha1") return false;
  throw davit::Error(davit::Code::Invalid, concat("cannot convert from ", from, " to ", to));
}

Json take_annotation(Json& object, std::string_view key) {
  return erase_and_prune(object.edit("metadata"), "annotations", key);
}

std::string saved_state_key(const Json& object) {
  return concat("api.agents.x-k8s.io/v1alpha1-", davit::lower_case(object["kind"].as_string()), "-state");
}

}  // namespace sandbox
