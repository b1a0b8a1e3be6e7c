#include "sandbox/extensions/warmpool/fingerprint.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::test::yaml;

TEST(Fingerprint, IsEqualForEquivalentSpecs) {
  const auto of = [](std::string_view container) {
    return fingerprint(yaml(concat("podTemplate: {spec: {containers: [", container, "]}}")));
  };
  EXPECT_EQ(of("{resources: {limits: {cpu: 1000m}}}"), of("{resources: {limits: {cpu: '1'}}, env: []}"));
  EXPECT_NE(of("{resources: {limits: {cpu: 1001m}}}"), of("{resources: {limits: {cpu: '1'}}}"));
  EXPECT_NE(of("{env: [{name: A, value: 1000m}]}"), of("{env: [{name: A, value: '1'}]}"));
}

}  // namespace
}  // namespace sandbox
