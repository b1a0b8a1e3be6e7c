#include "bridge/dynamic_informers.hpp"

#include "bridge/handles.hpp"
#include "support/scripted_api.hpp"
#include "telemetry/metrics.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <atomic>
#include <thread>

namespace davit::bridge {
namespace {

using Source = DynamicInformers::Source;

// Serves Pods, of which every namespace has one named "a". Watches stay open and send nothing.
void serve_one_pod(test::Exchange& exchange) {
  if (exchange.request().path == "/api/v1") {
    exchange.reply(200, R"({"resources":[{"name":"pods","kind":"Pod","namespaced":true}]})");
  } else if (exchange.request().target.find("watch=true") != std::string::npos) {
    exchange.hang();
  } else {
    test::page("5", {test::pod("a", "5")})(exchange);
  }
}

class DynamicInformersTest : public testing::Test {
 protected:
  DynamicInformersTest() {
    for (const char* verb : {"list", "watch"}) rbac.declare({"", "pods"}, verb);
  }

  // Returns the number of Pods in the cache of `source`, or -1 while there is no synced cache.
  int pods_in(const Source& source) const {
    try {
      return static_cast<int>(informers.find(source)->view->list({}).size());
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), Code::NotSynced) << error.what();
      return -1;
    }
  }

  test::ScriptedServer server{serve_one_pod};
  api::Client client{{.server = server.url()}};
  api::Discovery discovery{client};
  cache::InformerFactory factory{client, discovery};
  const cache::NamespaceScope namespaces;
  RbacRules rbac;
  telemetry::Metrics metrics;
  controller::Controller queue{{.name = "test"}, nullptr, metrics};
  const Source shared{"v1", "Pod", "shared"};
  std::atomic<int> changes = 0;
  // As a plugin's mapper may, the handler reads the group that it is called from.
  DynamicInformers informers{{discovery, factory, namespaces, rbac}, {}, {[this](const cache::Change&) {
                               pods_in(shared);
                               ++changes;
                             }}};
};

TEST_F(DynamicInformersTest, StayOpenWhileAnyKeyUsesThemAndStopWithTheLast) {
  constexpr int keys = 4;
  constexpr int rounds = 10;
  std::vector<std::jthread> workers;
  workers.reserve(keys);
  for (int key = 0; key < keys; ++key) {
    workers.emplace_back([this, key] {
      const DynamicInformers::WatchUser user{&queue, {"", concat(key)}};
      for (int round = 0; round < rounds; ++round) {
        const Source own{"v1", "Pod", concat("ns-", (key + round) % 3)};
        informers.set_sources(user, {shared, own}, {});
        ASSERT_TRUE(test::eventually([&] { return pods_in(shared) + pods_in(own); }, 2));
        informers.set_sources(user, round % 2 == 0 ? std::set{shared} : std::set<Source>(), {});
        EXPECT_LE(informers.informers().size(), 4);
      }
    });
  }
  workers.clear();
  EXPECT_GE(changes, 4);
  EXPECT_THAT(informers.informers(), testing::IsEmpty());
  EXPECT_THAT(factory.informers(), testing::IsEmpty());
}

TEST_F(DynamicInformersTest, StopWithTheNamespaceOfTheirLastUser) {
  informers.set_sources({&queue, {"leaves", "key"}}, {shared, {"v1", "Pod", "leaves"}}, {});
  informers.set_sources({&queue, {"stays", "key"}}, {shared}, {});
  informers.remove_users_in("leaves");
  ASSERT_THAT(factory.informers(), testing::SizeIs(1));
  EXPECT_EQ(factory.informers().front()->spec().ns, "shared");
}

TEST_F(DynamicInformersTest, ACacheThatWasFoundStaysReadableAfterItsWatchIsGivenUp) {
  const DynamicInformers::WatchUser user{&queue, {"", "key"}};
  informers.set_sources(user, {shared}, {});
  ASSERT_TRUE(test::eventually([&] { return pods_in(shared); }, 1));
  const auto found = informers.find(shared);
  std::jthread([&] { informers.set_sources(user, {}, {}); }).join();
  EXPECT_EQ(pods_in(shared), -1);
  EXPECT_THAT(found->view->list({}), testing::SizeIs(1));
}

}  // namespace
}  // namespace davit::bridge
