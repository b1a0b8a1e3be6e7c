#include "sandbox/core/profiles.hpp"

#include <gtest/gtest.h>

namespace sandbox {
namespace {

TEST(VmName, IsReadableBoundedAndEndsInAHashOfTheKey) {
  EXPECT_EQ(vm_name("default", "hello"), "sandbox-default-hello-a159efe0");
  EXPECT_EQ(vm_name("team-a", "web.v2"), "sandbox-team-a-web-v2-fa206fa0");
  EXPECT_EQ(vm_name("default", std::string(200, 'x')).size(), 63U);
}

}  // namespace
}  // namespace sandbox
