#include "plan/yaml_diff.hpp"

#include "support/random.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

std::string diff_text(std::string_view before, std::string_view after) {
  std::string text = "\n";
  for (const auto& [sign, line] : diff_as_yaml(test::yaml(before), test::yaml(after)))
    text.append({sign, ' '}).append(line).append("\n");
  return text;
}

TEST(YamlDiff, ShowsOnlyChangedFieldsUnderTheirParents) {
  EXPECT_EQ(diff_text("{same: 1, spec: {gone: {a: 1}, size: 1, args: [a, b], containers: [{name: a, image: "
                      "x, tty: true}, {name: b}]}}",
                      "{same: 1, spec: {size: '1', args: [b, c], containers: [{name: a, image: z, tty: "
                      "true}, {name: c}]}}"),
            R"(
  spec:
    args:
-     - a
      - b
+     - c
    containers:
      - name: a
-       image: x
+       image: z
+     - name: c
-     - name: b
-   gone:
-     a: 1
-   size: 1
+   size: "1"
)");
}

TEST(YamlDiff, HasAChangedLineForAnyDifference) {
  test::Random random;
  const auto without_nulls = [](const Json& value) { return apply_merge_patch({}, {{"a", value}}); };
  for (int i = 0; i < 3000; ++i) {
    const Json before = without_nulls(random.json(3));
    const Json after = without_nulls(random.json(3));
    const auto is_change = [](const DiffLine& line) { return line.sign != ' '; };
    ASSERT_EQ(std::ranges::any_of(diff_as_yaml(before, after), is_change), before != after)
        << before.dump() << " to " << after.dump();
    ASSERT_THAT(diff_as_yaml(before, before), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace davit::plan
