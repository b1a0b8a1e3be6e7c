// For each Greeting, keeps a ConfigMap of the same name.

#include "embedded.hpp"

#include <davit/plugin.hpp>

namespace {

using davit::Json;

constexpr davit::Kind greeting_kind{"@name@.example.com/v1", "Greeting", "greetings"};

Json desired_map(const davit::Object& greeting, std::string_view message) {
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata",
           {{"namespace", greeting.ns()},
            {"name", greeting.name()},
            {"ownerReferences", Json::array({davit::controller_reference(greeting.json())})}}},
          {"data", {{"message", message}}}};
}

struct Reconciler {
  davit::Cache greetings;
  davit::Cache maps;
  std::string salutation;

  // A reconcile gets a key and no event, and works from the current state. A failure or an exception is
  // retried.
  davit::Result operator()(davit::Context& ctx, const davit::Key& key) const {
    const auto greeting = ctx.get(greetings, key);
    // Kubernetes deletes the ConfigMap with its owner.
    if (!greeting || greeting->deleting()) return davit::done();

    const std::string message = davit::concat(salutation, ", ", (*greeting)["spec"]["who"].as_string(), "!");
    if (const auto map = ctx.get(maps, key); !map) {
      ctx.create(desired_map(*greeting, message));
    } else if (map->is_owned_by(*greeting)) {
      Json edited = map->json();
      edited.edit("data").set("message", message);
      ctx.save(*map, edited);  // This sends no request if nothing differs.
    } else {
      return davit::failed("a ConfigMap of this name exists, and is not this Greeting's");
    }
    ctx.save_status(*greeting, {{"message", message}, {"observedGeneration", greeting->generation()}});
    return davit::done();
  }
};

// Declares what the plugin does. It must do no I/O, because `davit check` runs it with no cluster.
void setup(davit::Setup& setup) {
  setup.crd(setup.read_yaml(embedded::crd_yaml));

  // A watch includes the RBAC rules to read its kind. Any other request must be allowed here.
  const Reconciler reconciler{.greetings = setup.watch(greeting_kind),
                              .maps = setup.watch(davit::kinds::config_map),
                              .salutation = std::string(setup.config()["salutation"].as_string())};
  setup.allow(greeting_kind, "status", {"patch"});
  setup.allow(greeting_kind, "finalizers", {"update"});
  setup.allow(davit::kinds::config_map, {"create", "patch"});
  // The plugin changes nothing outside the API, so `davit plan` may run it.
  setup.supports_plans();

  setup.controller("@name@", reconciler)
      .reconciles(reconciler.greetings)
      .owns(reconciler.maps, greeting_kind);
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "@name@", .version = "0.1.0",
             .description = "Keeps a ConfigMap for each Greeting", .config_schema = embedded::settings_yaml)
