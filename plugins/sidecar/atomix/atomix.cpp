#include "atomix.hpp"

#include "embedded.hpp"
#include "injectors.hpp"
#include "reconcilers.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

namespace sidecar::atomix {
namespace {

using davit::concat;
using namespace std::chrono_literals;

// Derives the CRD of a typed kind, such as Map, from the CRD of Primitive. It has no `spec.type`.
Json typed_crd(Json crd, const davit::Kind& kind) {
  const std::string_view group = davit::group_of(kind.api_version);
  crd.edit("metadata").set("name", concat(kind.plural, ".", group));
  crd.edit("spec")
      .set("group", group)
      .set("names", {{"kind", kind.name},
                     {"listKind", concat(kind.name, "List")},
                     {"plural", kind.plural},
                     {"singular", davit::lower_case(kind.name)}});
  Json& version = crd.edit("spec").edit("versions").edit_items().at(0);
  std::erase_if(version.edit("additionalPrinterColumns").edit_items(),
                [](const Json& column) { return column["name"] == "Type"; });
  Json& schema = version.edit("schema").edit("openAPIV3Schema");
  Json& spec = schema.set("description", concat("A Primitive of the type ", kind.name, "."))
                   .edit("properties")
                   .edit("spec");
  spec.set("required", Json::array({"store"})).edit("properties").erase("type");
  spec.edit("properties").edit("store").set("required", Json::array({"name"}));
  return crd;
}

void declare_crds(davit::Setup& setup) {
  const std::string reference = setup.read_yaml(embedded::reference_yaml).dump();
  for (const std::string_view crd :
       {embedded::storage_plugin_yaml, embedded::store_yaml, embedded::primitive_yaml,
        embedded::storage_profile_yaml, embedded::agent_yaml, embedded::proxy_yaml}) {
    setup.crd(setup.read_yaml(crd, {{"Reference", reference}}));
  }
  const Json primitive = setup.read_yaml(embedded::primitive_yaml);
  for (const davit::Kind& kind : typed_kinds) setup.crd(typed_crd(primitive, kind));
}

std::chrono::milliseconds rpc_timeout(const Json& config) {
  const auto timeout = davit::parse_duration(config["rpcTimeout"].as_string());
  if (timeout < 1ms || timeout > 1min)
    throw davit::Error(davit::Code::Invalid, "rpcTimeout must be from 1ms to 1m");
  return std::chrono::floor<std::chrono::milliseconds>(timeout);
}

}  // namespace

void declare(davit::Setup& setup) {
  declare_crds(setup);
  setup.records_events();
  const Caches caches(setup);
  declare_injectors(setup, caches);
  declare_pod_reconciler(setup, caches);
  declare_agent_reconciler(setup, caches, rpc_timeout(setup.config()));
  declare_proxy_reconciler(setup, caches, rpc_timeout(setup.config()));
  declare_store_reconciler(setup, caches);
  declare_primitive_reconcilers(setup, caches);
}

}  // namespace sidecar::atomix
