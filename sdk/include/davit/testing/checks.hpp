#pragma once

#include <davit/error.hpp>
#include <davit/json.hpp>

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace davit {

inline void PrintTo(const Json& value, std::ostream* stream) {
  *stream << value.dump();
}

}  // namespace davit

namespace davit::test {

/// Returns the first document of some YAML or JSON, or null.
Json yaml(std::string_view text);
std::vector<Json> yaml_documents(std::string_view text);

/// Matches a value that contains all of `part`: each of its members at any depth, and arrays item by item. A
/// null member of `part` must be absent.
testing::Matcher<const Json&> includes(Json part);

/// Returns the message of the `Error` that `action` throws. The test fails unless it throws one with that
/// code.
std::string refusal(const std::function<void()>& action, Code code = Code::Invalid);

/// Returns the `Error` that `action` throws. The test fails if it throws none.
Error error_from(const std::function<void()>& action);

/// Matches an action that throws an `Error` with that code, and with `part` in its message.
testing::Matcher<const std::function<void()>&> fails(Code code, const std::string& part);

/// The default timeout of waits. It can be long, because only a failing test waits for all of it.
inline constexpr std::chrono::seconds default_patience{30};

/// Repeats `check` until it succeeds. An exception counts as a failure, and the last failure is the result.
testing::AssertionResult retry(const std::function<testing::AssertionResult()>& check,
                               std::chrono::milliseconds timeout);

/// Repeats `check` throughout `period`, and stops at its first failure.
testing::AssertionResult repeat(const std::function<testing::AssertionResult()>& check,
                                std::chrono::milliseconds period);

template <class Value, class Matcher>
testing::AssertionResult satisfies(const Value& value, const Matcher& matcher) {
  testing::StringMatchResultListener why;
  if (testing::ExplainMatchResult(matcher, value, &why)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected a value that "
                                     << testing::DescribeMatcher<const Value&>(matcher) << "\nfound "
                                     << testing::PrintToString(value) << "\n"
                                     << why.str();
}

/// Waits until what `read` returns matches, and shows the last value if it never does.
///
///     ASSERT_TRUE(eventually([&] { return cluster.get(path)["status"]["phase"]; }, "Running"));
template <class Read, class Matcher = bool>
testing::AssertionResult eventually(const Read& read, const Matcher& matcher = true,
                                    std::chrono::milliseconds timeout = default_patience) {
  return retry([&] { return satisfies(read(), matcher); }, timeout);
}

/// Checks that what `read` returns matches throughout `period`, to show that something does not happen.
template <class Read, class Matcher>
testing::AssertionResult consistently(const Read& read, const Matcher& matcher,
                                      std::chrono::milliseconds period) {
  return repeat([&] { return satisfies(read(), matcher); }, period);
}

/// Throws if `result` is a failure, which ends the test from within a helper.
void must(const testing::AssertionResult& result);

/// Returns whether CI=true is set, in which case a test that cannot run must fail.
bool in_ci();

}  // namespace davit::test

/// Ends a test that cannot run here: it is skipped, or with CI=true it fails.
#define DAVIT_REQUIRE(condition, reason)            \
  do {                                              \
    if (condition) break;                           \
    if (::davit::test::in_ci()) FAIL() << (reason); \
    GTEST_SKIP() << (reason);                       \
  } while (false)
