#include "crash/function_names.hpp"

#include <gmock/gmock.h>

#include <string>

namespace davit::crash {
namespace {

std::string abbreviated(std::string_view demangled) {
  return abbreviate_function(demangled).data();
}

TEST(FunctionNames, LoseTheirParametersAndTemplateArguments) {
  EXPECT_EQ(abbreviated("ns::(anonymous namespace)::run(std::vector<int, A<int> > const&)"), "ns::run");
  EXPECT_EQ(abbreviated("setup(S&)::{lambda(int)#1}::operator()(int) const"),
            "setup::{lambda#1}::operator() const");
  EXPECT_EQ(abbreviated("Ptr<int>::operator->()"), "Ptr::operator->");
  EXPECT_EQ(abbreviated("ns::work() [clone .part.0] [clone .cold]"), "ns::work");
  EXPECT_EQ(abbreviated("Key::operator<(Key const&)"), "Key::operator<");
  EXPECT_EQ(abbreviated("plain_c"), "plain_c");
}

TEST(FunctionNames, AreCutToTheirBuffer) {
  EXPECT_EQ(abbreviated(std::string(5000, 'x')), std::string(FunctionName().size() - 1, 'x'));
}

TEST(FunctionNames, AreDemangled) {
  const std::array addresses{reinterpret_cast<std::uintptr_t>(&abbreviate_function)};
  EXPECT_STREQ(function_names(addresses).front().data(), "davit::crash::abbreviate_function");
}

TEST(FunctionNames, AreEmptyForAddressesOutsideAnyFile) {
  const std::array<std::uintptr_t, 2> addresses{0, 1};
  const auto names = function_names(addresses);
  ASSERT_EQ(names.size(), 2);
  EXPECT_STREQ(names.back().data(), "");
}

}  // namespace
}  // namespace davit::crash
