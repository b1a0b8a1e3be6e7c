// Copies a Secret to the namespaces in its annotation example.com/reflect-to, and removes the copies again.

#include <davit/k8s/core_v1.hpp>
#include <davit/operator.hpp>

namespace {

using namespace davit;
using namespace davit::k8s;

void reconcile(Context&, const Secret& source, Children& out) {
  const auto targets = source.metadata.annotations.find("example.com/reflect-to");
  if (targets == source.metadata.annotations.end()) return;  // No copy is kept, so all are deleted.

  for (const std::string_view name : split(targets->second, ',')) {
    // A namespace must ask for the copies, or anyone could put a Secret into any namespace.
    auto target = out.find<Namespace>(trim(name));
    if (!target || target->metadata.labels["example.com/reflect-from"] != source.metadata.namespace_)
      continue;
    // If one copy fails, as when its name is taken, the others are still made.
    out.try_keep(
        Secret{.data = source.data, .metadata = {.namespace_ = target->metadata.name}, .type = source.type});
  }
}

void setup(Setup& setup) {
  setup.operates<Secret>("reflector", reconcile).owns<Secret>().reads<Namespace>();
  setup.supports_plans();
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "reflector", .version = "1.0.0",
             .description = "Copies Secrets across namespaces")
