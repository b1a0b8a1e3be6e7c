// Measures the admission requests of one build. docs/performance.md explains the figures.

#include "admission_scenarios.hpp"

#include <davit/testing/checks.hpp>

namespace davit::test {
namespace {

// SETTINGS is the YAML of settings for the sidecar plugin.
Build configured_build() {
  Build build = Build::own();
  build.settings.set("sidecar", yaml(setting("SETTINGS", "{}")));
  return build;
}

TEST(Admission, AsManyAsOneCoreCanAnswer) {
  Stage stage;
  print("davit", measure_review_rate(stage, configured_build(), std::chrono::seconds(10)));
}

TEST(Admission, AThousandASecondWithAndWithoutAList) {
  Stage stage;
  print("davit", measure_review_latency(stage, configured_build(), std::stoi(setting("ROUNDS", "10"))));
}

}  // namespace
}  // namespace davit::test
