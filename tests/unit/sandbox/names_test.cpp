#include "sandbox/core/names.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox {
namespace {

TEST(NameHash, IsFnv1aInEightDigits) {
  EXPECT_EQ(name_hash("sandbox"), "da1fd924");
  EXPECT_EQ(name_hash("hello"), "4f9f2cab");
  EXPECT_EQ(name_hash("box-26"), "00ac6c41");
  EXPECT_EQ(name_hash("costarring"), "5e4daa9d");
  EXPECT_EQ(name_hash("liquid"), "5e4daa9d");
}

}  // namespace
}  // namespace sandbox
