// For each Greeting, keeps a ConfigMap of the same name.

#include "generated.hpp"  // The build writes this from crd.yaml and settings.yaml.

#include <davit/k8s/core_v1.hpp>
#include <davit/operator.hpp>

namespace {

using namespace davit;
using namespace davit::k8s;
using api::Greeting;
using api::Settings;

// Says which children a Greeting should have. A child that it no longer keeps is deleted. If it throws,
// nothing is deleted, the Ready condition says why, and it is called again.
void reconcile(const Settings& settings, Context&, const Greeting& greeting, Greeting::Status& status,
               Children& out) {
  const std::string message = settings.salutation + ", " + greeting.spec.who + "!";
  out.keep(ConfigMap{.data = {{"message", message}}});
  status.message = message;
}

// Declares what the plugin does, from which its CRD, watches and RBAC rules follow. It must do no I/O,
// because `davit check` runs it with no cluster.
void setup(Setup& setup) {
  const auto settings = from_json<Settings>(setup.config());
  setup.operates<Greeting>("@name@", std::bind_front(reconcile, settings)).owns<ConfigMap>();
  // The plugin has no files or sockets of its own, so `davit plan` may run it.
  setup.supports_plans();
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "@name@", .version = "0.1.0",
             .description = "Keeps a ConfigMap for each Greeting", .config_schema = Settings::schema)
