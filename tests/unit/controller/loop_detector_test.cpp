#include "controller/loop_detector.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

namespace davit::controller {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Write = LoopDetector::Write;

class Loops : public testing::Test {
 protected:
  // Returns a write of `fields`, after which the object has that content.
  Write change(std::string object, std::set<std::string> fields, Json content) {
    content.edit("metadata").set("resourceVersion", concat(++version_));
    return {Write::Kind::Change, std::move(object), json::Object::read(content.dump()), std::move(fields)};
  }

  os::Duration reconcile(const std::vector<std::string>& triggers, const std::vector<Write>& writes,
                         std::int64_t generation = 1) {
    for (const std::string& object : triggers) detector.note_trigger(key, object);
    detector.begin(key);
    const os::Duration pause = detector.finish(key, generation, writes, now).pause;
    now += pause + 20ms;
    return pause;
  }

  static Json time(int seconds) { return format_time(Time(std::chrono::seconds(seconds))); }

  const Key key{"n", "a"};
  LoopDetector detector;
  os::Instant now = os::Instant(1h);

 private:
  int version_ = 0;
};

TEST_F(Loops, ACounterIsSlowedMoreAndMoreAndForgottenOnceItStops) {
  std::vector<os::Duration> pauses(40);
  for (std::size_t i = 0; i < pauses.size(); ++i)
    pauses[i] = reconcile({"A"}, {change("A", {"n"}, {{"n", i}})});
  EXPECT_EQ(pauses.at(19), 0s);
  EXPECT_EQ(pauses.back(), LoopDetector::longest_pause);
  EXPECT_THAT(detector.loops(now).at(0).fields, ElementsAre("n"));
  EXPECT_THAT(detector.loops(now + LoopDetector::memory), IsEmpty());
}

TEST_F(Loops, TwoControllersThatEachWriteATimestampAreALoop) {
  for (int i = 0; i < 40; ++i)
    reconcile({"A"}, {change("A", {"status.ours"}, {{"status", {{"ours", time(i)}, {"theirs", time(i)}}}})});
  EXPECT_THAT(detector.loops(now).at(0).fields, ElementsAre("status.ours", "status.theirs"));
}

TEST_F(Loops, AFightOverAChildIsALoop) {
  for (int i = 0; i < 40; ++i) reconcile({"B"}, {change("B", {"replicas"}, {{"replicas", 3}})});
  EXPECT_EQ(detector.loops(now).at(0).object, "B");
}

TEST_F(Loops, WritesThatFollowOutsideChangesAreNone) {
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(reconcile({"A"}, {change("A", {"status"}, {{"spec", time(i)}, {"status", time(i)}})}), 0s);
  }
  for (int i = 0; i < 100; ++i)
    ASSERT_EQ(reconcile({"A", concat("Pod ", i % 2)}, {change("A", {"status"}, {{"status", i}})}), 0s);
}

TEST_F(Loops, PollingAndWritesThatChangeNothingAreNone) {
  for (int i = 0; i < 100; ++i) ASSERT_EQ(reconcile({}, {change("A", {"t"}, {{"t", time(i)}})}), 0s);
  const Write same = change("A", {"t"}, {{"t", 1}});
  for (int i = 0; i < 100; ++i) ASSERT_EQ(reconcile({"A"}, {same}), 0s);
}

TEST_F(Loops, GoingThroughChildrenIsNoneButReplacingEachBeforeItHasChangedIs) {
  const auto child = [](int i) { return concat("Pod ", i); };
  const auto create = [&](int i) {
    return Write{.kind = Write::Kind::Create, .object = child(i), .version = "1"};
  };
  const auto replace = [&](int i, const std::string& version) {
    return std::vector{Write{.kind = Write::Kind::Delete, .object = child(i - 1), .version = version},
                       create(i)};
  };
  int i = 0;
  for (; i < 100; ++i)
    ASSERT_EQ(reconcile({child(i - 1), "A"}, {create(i), change("A", {"n"}, {{"n", i}})}), 0s);
  for (; i < 200; ++i) ASSERT_EQ(reconcile({child(i - 1)}, replace(i, "1"), i), 0s) << "for a new spec";
  for (; i < 300; ++i) ASSERT_EQ(reconcile({child(i - 1)}, replace(i, "2")), 0s) << "for a finished child";
  for (; i < 340; ++i) reconcile({child(i - 1)}, replace(i, "1"));
  EXPECT_EQ(detector.loops(now).size(), 1);
}

TEST(WrittenFields, AreNamedByDottedPaths) {
  EXPECT_THAT(fields_in(test::yaml("{metadata: {uid: u, labels: {a: b}}, spec: {list: [{x: 1}]}}")),
              ElementsAre("metadata.labels.a", "spec.list"));
  EXPECT_EQ(field_of_pointer("/metadata/labels/a~1b"), "metadata.labels.a/b");
  EXPECT_EQ(field_of_pointer("/spec/list/0/x"), "spec.list");
}

}  // namespace
}  // namespace davit::controller
