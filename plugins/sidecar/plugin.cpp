#include "atomix/atomix.hpp"
#include "embedded.hpp"
#include "templates.hpp"
#include "webhook.hpp"

#include <davit/injection.hpp>
#include <davit/plugin.hpp>

namespace sidecar {
namespace {

void setup(davit::Setup& setup) {
  davit::NamespacePolicy::allow_reading(setup);
  setup.supports_plans();

  // Mutating webhooks run in the order of declaration. The templates' webhook comes last, so that it sees the
  // broker and the drivers and does not add its variables and mounts to them.
  if (setup.config()["atomix"].as_bool()) atomix::declare(setup);

  const Templates templates(setup.config()["templates"]);
  declare_webhook(setup, {.name = "templates.sidecar.davit.dev",
                          .path = "/inject-templates",
                          .condition = has_annotation(templates_key),
                          .inject = [templates](davit::Context&, const davit::Review&, davit::Json& pod) {
                            return templates.inject(pod);
                          }});
}

}  // namespace
}  // namespace sidecar

DAVIT_PLUGIN(sidecar::setup, .name = "sidecar", .version = SIDECAR_VERSION,
             .description = "Injects sidecars, and runs the Atomix controllers",
             .config_schema = embedded::settings_yaml)
