// A webhook that records on each new ConfigMap who created it.

#include <davit/plugin.hpp>

namespace {

void setup(davit::Setup& setup) {
  const auto note_owner = [](davit::Context&, const davit::Review& review, davit::Json& map) {
    davit::annotate(map, "example.com/owner", review.request()["userInfo"]["username"].as_string());
    return davit::allow();
  };
  setup.mutates("owner.example.com", {davit::kinds::config_map}, note_owner, {.operations = {"CREATE"}});
  setup.supports_plans();
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "owner", .version = "1.0.0", .description = "Notes who made each ConfigMap")
