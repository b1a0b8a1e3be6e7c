#include "crds.hpp"

#include "embedded.hpp"
#include "sandbox/core/conversion.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/extensions/api/conversion.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::Json;

void declare(davit::Setup& setup, Json crd, const davit::Kind& kind, const Json& to_alpha,
             davit::Converter converter) {
  if (setup.config()["v1alpha1"].as_bool()) {
    const std::string warning = davit::concat(davit::group_of(kind.api_version), "/v1alpha1 ", kind.name,
                                              " is deprecated; use ", kind.api_version);
    Json& versions = crd.edit("spec").edit("versions");
    Json alpha = davit::apply_merge_patch(versions.item(0), to_alpha);
    alpha.set("name", "v1alpha1")
        .set("storage", false)
        .set("deprecated", true)
        .set("deprecationWarning", warning);
    versions.push(std::move(alpha));
    setup.converts(kind, std::move(converter));
  }
  setup.crd(crd);
}

void declare_extension_crds(davit::Setup& setup, const Json& sandbox_crd) {
  const Json& sandbox = sandbox_crd["spec"]["versions"].item(0)["schema"]["openAPIV3Schema"]["properties"];
  const Json policy = Json::parse(embedded::network_policy_spec_json)["properties"];
  const std::string pod_template = sandbox["spec"]["properties"]["podTemplate"].dump();
  const std::string volumes = sandbox["spec"]["properties"]["volumeClaimTemplates"].dump();
  const std::string conditions = sandbox["status"]["properties"]["conditions"].dump();
  const Json to_alpha = setup.read_yaml(embedded::extensions_v1alpha1_yaml);

  const auto add = [&](std::string_view yaml, const davit::Kind& kind, davit::Converter converter) {
    Json crd = setup.read_yaml(yaml, {{"PodTemplate", pod_template},
                                      {"VolumeClaimTemplates", volumes},
                                      {"Conditions", conditions},
                                      {"Ingress", policy["ingress"].dump()},
                                      {"Egress", policy["egress"].dump()}});
    declare(setup, std::move(crd), kind, to_alpha[kind.name], std::move(converter));
  };
  add(embedded::template_yaml, template_kind, convert_template);
  add(embedded::pool_yaml, pool_kind, convert_pool);
  add(embedded::claim_yaml, claim_kind, convert_claim);
}

}  // namespace

void declare_crds(davit::Setup& setup) {
  const Json crd = setup.read_yaml(
      embedded::sandbox_yaml, {{"PodSpec", embedded::pod_spec_json},
                               {"PersistentVolumeClaimSpec", embedded::persistent_volume_claim_spec_json}});
  declare(setup, crd, sandbox_kind, setup.read_yaml(embedded::sandbox_v1alpha1_yaml), convert_sandbox);
  if (setup.config()["extensions"].as_bool()) declare_extension_crds(setup, crd);
}

}  // namespace sandbox
