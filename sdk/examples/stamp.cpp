// A controller that labels each ConfigMap it has seen.

#include <davit/plugin.hpp>

namespace {

void setup(davit::Setup& setup) {
  const davit::Cache maps = setup.watch(davit::kinds::config_map, {.metadata_only = true});
  setup.allow(davit::kinds::config_map, {"patch"});
  setup.supports_plans();

  const std::string label(setup.config()["label"].as_string());
  const auto reconcile = [=](davit::Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(maps, key);
    if (map && map->label(label) != "true") ctx.patch(*map, {{"metadata", {{"labels", {{label, "true"}}}}}});
    return davit::done();
  };
  setup.controller("stamp", reconcile).reconciles(maps);
}

constexpr std::string_view schema = R"(
type: object
properties:
  label: {type: string, default: seen, description: The label to set.}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "stamp", .version = "1.0.0", .description = "Labels every ConfigMap",
             .config_schema = schema)
