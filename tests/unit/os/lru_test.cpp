#include "os/lru.hpp"

#include <gtest/gtest.h>

namespace davit::os {
namespace {

TEST(Lru, ForgetsTheLeastRecentlyUsed) {
  Lru<int> table(2);
  table["a"] = 1;
  table["b"] = 2;
  EXPECT_EQ(table["a"], 1);
  table["c"] = 3;
  EXPECT_EQ(table["a"], 1);
  EXPECT_EQ(table["b"], 0);
}

}  // namespace
}  // namespace davit::os
