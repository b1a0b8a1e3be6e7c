#include "sandbox/router/settings.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

TEST(Settings, ThoseThatWouldHaveNoEffectAreRejected) {
  for (const auto& [given, message] : std::map<std::string, std::string>{
           {"{auth: scopedToken}", "secretFile is required if auth is scopedToken"},
           {"{auth: none, secretFile: /a}", "secretFile can be set only if auth is scopedToken"},
           {"{auth: none, audiences: [a]}", "audiences can be set only if auth is tokenReview or rbac"},
           {"{auth: rbac, audiences: ['']}", "audiences must not have an empty item"},
           {"{auth: none, timeout: 0s}", "timeout must be longer than 0s"},
           {"{auth: none, wakeTimeout: -1s}", "wakeTimeout must be longer than 0s"}}) {
    const davit::Json config =
        davit::apply_merge_patch({{"timeout", "1s"}, {"wakeTimeout", "1s"}}, davit::test::yaml(given));
    EXPECT_EQ(davit::test::refusal([&] { read_settings(config); }), message);
  }
}

}  // namespace
}  // namespace sandbox::router
