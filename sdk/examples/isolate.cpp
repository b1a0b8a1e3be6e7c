// A Pod mutator in code: runs every Sandbox's Pod under gVisor. One that asks for another runtime is denied,
// and its Sandbox reports why.

#include <davit/defaults.hpp>
#include <davit/plugin.hpp>

namespace {

void setup(davit::Setup& setup) {
  const auto isolate = [](davit::Context&, const davit::Review&, davit::Json& pod) {
    const auto conflict = davit::fill_in(pod, {"spec", "runtimeClassName"}, "gvisor");
    return conflict ? davit::deny(*conflict) : davit::allow();
  };
  setup.mutates("isolate.example.com", {davit::kinds::pod}, isolate,
                {.operations = {"CREATE"}, .labels = "agents.x-k8s.io/sandbox-name-hash"});
  setup.supports_plans();
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "isolate", .version = "1.0.0", .description = "Runs Sandboxes under gVisor")
