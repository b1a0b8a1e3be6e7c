#include "bridge/client_wrappers.hpp"

#include "bridge/plugin_usage.hpp"
#include "bridge/rbac_rules.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::bridge {
namespace {

// An innermost client that records each call and sends nothing.
struct RecordingClient final : client::ClusterClient {
  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const os::CancelScope& /*scope*/) override {
    calls.push_back(concat(rbac_verb_of(operation.verb), " ", resource.plural));
    return nullptr;
  }
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& /*spec*/,
                                    const os::CancelScope& /*scope*/) override {
    calls.push_back("list " + resource.plural);
    return {};
  }
  std::string get_path(const std::string& path, std::size_t /*max_bytes*/,
                       const os::CancelScope& /*scope*/) override {
    return calls.emplace_back(path);
  }
  void record_event(const client::EventInput& event) override { calls.push_back(event.reason); }
  [[nodiscard]] bool has_write_backlog(std::string_view ns) const override { return ns == "busy"; }
  [[nodiscard]] std::size_t write_limit(std::string_view ns) const override { return ns.size(); }

  std::vector<std::string> calls;
};

TEST(ClientWrappers, PassOnOnlyWhatTheRulesAllowAndCountEveryRequestAboutObjects) {
  using Verb = client::Operation::Verb;
  const api::Resource pods{"", "v1", "Pod", "pods"};
  RbacRules rules;
  rules.declare({"", "pods/status"}, "patch");
  PluginUsage usage;
  const auto inner = std::make_shared<RecordingClient>();
  const auto wrapped = with_usage(with_rbac(inner, rules), usage);
  const auto each_other_call = [&](const auto& run) {
    run([&] { wrapped->perform(pods, {.verb = Verb::Delete}, {}); });
    run([&] { wrapped->list(pods, {}, {}); });
    run([&] { wrapped->get_path("/api/v1/nodes/a/proxy", 1, {}); });
    run([&] { wrapped->record_event({.reason = "Created"}); });
  };

  wrapped->perform(pods, {.verb = Verb::Apply, .subresource = "status"}, {});
  each_other_call([](const auto& call) {
    EXPECT_THAT(call, testing::Throws<Error>(testing::Property(&Error::code, Code::Undeclared)));
  });
  EXPECT_THAT(inner->calls, testing::ElementsAre("patch pods"));

  rules.declare({"", "*"}, "*");
  each_other_call([](const auto& call) { call(); });
  EXPECT_THAT(inner->calls, testing::ElementsAre("patch pods", "delete pods", "list pods",
                                                 "/api/v1/nodes/a/proxy", "Created"));
  EXPECT_EQ(usage.calls(), 5);
  EXPECT_TRUE(wrapped->has_write_backlog("busy"));
  EXPECT_EQ(wrapped->write_limit("busy"), 4);
}

}  // namespace
}  // namespace davit::bridge
