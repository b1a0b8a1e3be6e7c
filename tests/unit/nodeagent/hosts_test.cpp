#include "nodeagent/config/hosts.hpp"
#include "helpers.hpp"

namespace nodeagent {
namespace {

TEST(Hosts, AreWrittenAndReadInTheirOrder) {
  const std::string text =
      containerd_with(R"(registries: [{upstream: 'r.test:5000', server: 'https://r.test', hosts: [
      {url: 'https://z.test/v2/cache', caCerts: ['a"b.pem'], overridePath: true},
      {url: 'http://a.test/', capabilities: [pull]}]}])")
          .files.at("/etc/containerd/certs.d/r.test:5000/hosts.toml")
          .bytes;
  EXPECT_EQ(text, R"(# managed by gardener-node-agent
server = "https://r.test"

[host."https://z.test/v2/cache"]
  capabilities = ["pull","resolve"]
  ca = ["a\"b.pem"]
  override_path = true

[host."http://a.test/"]
  capabilities = ["pull"]
)");
  EXPECT_THAT(read_endpoints(text, "r.test:5000"),
              ElementsAre(Endpoint{"https://z.test/v2/cache", true, true, true, {"a\"b.pem"}},
                          Endpoint{"http://a.test/v2", true, false, true}, Endpoint{"https://r.test/v2"}));
  check_damaged_copies(text, [](const std::string& damaged) {
    for (const Endpoint& endpoint : read_endpoints(damaged, "r.test")) EXPECT_TRUE(is_http_url(endpoint.url));
  });
}

TEST(Hosts, WithNoFileTheEndpointIsTheRegistryOverHttps) {
  EXPECT_THAT(read_endpoints("", "docker.io"), ElementsAre(Endpoint{"https://registry-1.docker.io/v2"}));
  EXPECT_THAT(read_endpoints("", "localhost:5000"), ElementsAre(Endpoint{"https://localhost:5000/v2"}));
  EXPECT_THAT(hosts_candidates("a:1"),
              ElementsAre(hosts_path("a_1_"), hosts_path("a:1"), hosts_path("_default")));
  EXPECT_THAT(hosts_candidates("[::1]"), ElementsAre(hosts_path("[::1]"), hosts_path("_default")));
}

}  // namespace
}  // namespace nodeagent
