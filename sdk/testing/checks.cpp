#include <davit/testing/checks.hpp>

#include "internal.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>

namespace davit::test {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds longest_pause{100};

// Returns where `whole` first differs from `part`, or nothing.
std::optional<std::string> departure(const Json& whole, const Json& part, const std::string& path) {
  const bool descend = part.is_object() ? whole.is_object()
                                        : part.is_array() && whole.is_array() && part.size() == whole.size();
  if (!descend) {
    if (whole == part) return std::nullopt;
    return concat(path.empty() ? "it" : path, " is ", whole.dump(), " instead of ", part.dump());
  }
  for (const auto& [key, value] : part.members()) {
    if (auto found = departure(whole[key], value, concat(path, ".", key))) return found;
  }
  for (std::size_t i = 0; i < part.items().size(); ++i) {
    if (auto found = departure(whole.item(i), part.item(i), concat(path, "[", i, "]"))) return found;
  }
  return std::nullopt;
}

class Includes final : public testing::MatcherInterface<const Json&> {
 public:
  explicit Includes(Json part) : part_(std::move(part)) {}

  void DescribeTo(std::ostream* stream) const override { *stream << "includes " << part_.dump(); }

  bool MatchAndExplain(const Json& whole, testing::MatchResultListener* why) const override {
    const auto found = departure(whole, part_, "");
    if (found) *why << "where " << *found;
    return !found;
  }

 private:
  Json part_;
};

testing::AssertionResult attempt(const std::function<testing::AssertionResult()>& check) {
  try {
    return check();
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << error.what();
  }
}

}  // namespace

Json yaml(std::string_view text) {
  std::vector<Json> documents = yaml_documents(text);
  return documents.empty() ? Json() : std::move(documents.front());
}

std::vector<Json> yaml_documents(std::string_view text) {
  return std::move(Json::parse(detail::take(davit_test_read_yaml(detail::to_davit_str(text)))).edit_items());
}

testing::Matcher<const Json&> includes(Json part) {
  return testing::MakeMatcher(new Includes(std::move(part)));
}

std::string refusal(const std::function<void()>& action, Code code) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "(nothing was thrown)";
}

Error error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no error was thrown";
  return {Code::Failed, "no error was thrown"};
}

testing::Matcher<const std::function<void()>&> fails(Code code, const std::string& part) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("code", &Error::code, code),
                     testing::Property("what", &Error::what, testing::HasSubstr(part))));
}

testing::AssertionResult retry(const std::function<testing::AssertionResult()>& check,
                               std::chrono::milliseconds timeout) {
  const auto deadline = Clock::now() + timeout;
  for (std::chrono::milliseconds pause{5};; pause = std::min(2 * pause, longest_pause)) {
    const bool last = Clock::now() >= deadline;
    testing::AssertionResult result = attempt(check);
    if (result) return result;
    if (last)
      return testing::AssertionFailure() << "after " << timeout.count() << " ms, " << result.message();
    std::this_thread::sleep_for(pause);
  }
}

testing::AssertionResult repeat(const std::function<testing::AssertionResult()>& check,
                                std::chrono::milliseconds period) {
  const auto deadline = Clock::now() + period;
  while (true) {
    const bool last = Clock::now() >= deadline;
    testing::AssertionResult result = attempt(check);
    if (!result || last) return result;
    std::this_thread::sleep_for(longest_pause);
  }
}

void must(const testing::AssertionResult& result) {
  if (!result) throw Error(Code::Failed, result.message());
}

bool in_ci() {
  const char* value = std::getenv("CI");
  return value && std::string_view(value) == "true";
}

}  // namespace davit::test
