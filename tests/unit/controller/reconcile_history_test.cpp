#include "controller/reconcile_history.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using controller::ReconcileHistory;

controller::WorkQueue::Item caused_by(std::string name, std::string object) {
  return {.key = {"ns", std::move(name)}, .cause = {controller::Cause::Kind::Changed, std::move(object)}};
}

TEST(ReconcileHistory, GivesBackTheWholeTitlesOfCausesAndWrites) {
  ReconcileHistory history(10);
  history.record("c", caused_by("a", "Pod ns/a"), {}, {.message = "two\nlines"},
                 {{"patch", "Sandbox ns/a", "status"}, {"create", "Pod ns/b"}}, 2);
  const Json expected = yaml(R"({key: ns/a, causeObject: Pod ns/a, error: "two\nlines", writeCount: 2, writes:
    [{verb: patch, object: Sandbox ns/a, subresource: status}, {verb: create, object: Pod ns/b}]})");
  EXPECT_THAT(history.about({"ns", "a"}, "Sandbox ns/a"), testing::ElementsAre(includes(expected)));
  EXPECT_THAT(history.about({"ns", "b"}, "Pod ns/b"), testing::ElementsAre(includes(expected)));
  EXPECT_THAT(history.about({"ns", "c"}, "Pod ns/c"), testing::IsEmpty());
}

TEST(ReconcileHistory, TellsAWriteThatChangedNothingFromOneWhoseChangesAreUnknown) {
  using controller::ChangedFields;
  ReconcileHistory history(10);
  history.record("c", caused_by("a", ""), {}, {},
                 {{.verb = "patch", .fields = ChangedFields{{"spec.a", R"(data["b.c"])"}, 9}},
                  {.verb = "patch", .fields = ChangedFields()},
                  {.verb = "update"}},
                 3);
  EXPECT_THAT(
      history.about({"ns", "a"}, "Pod ns/a").at(0)["writes"],
      includes(yaml(R"([{fields: [spec.a, 'data["b.c"]'], fieldCount: 9}, {fields: []}, {fields: null}])")));
}

TEST(ReconcileHistory, KeepsOnlyTheLatestReconcilesOfAName) {
  ReconcileHistory history(10);
  for (int i = 0; i < 20; ++i) history.record("c", caused_by("a", concat("Pod ns/", i)), {}, {}, {}, 0);
  const Json::Array records = history.about({"ns", "a"}, "Sandbox ns/a");
  ASSERT_EQ(records.size(), ReconcileHistory::reconciles_per_name);
  EXPECT_EQ(records.front()["causeObject"], "Pod ns/12");
  EXPECT_EQ(records.back()["causeObject"], "Pod ns/19");
}

}  // namespace
}  // namespace davit::test
