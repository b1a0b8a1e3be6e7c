#include "docker_registry.hpp"
#include "fixture.hpp"
#include "net/client.hpp"
#include "os/file.hpp"
#include "support/certificates.hpp"
#include "support/scripted_server.hpp"

#include <cstdlib>
#include <iostream>

namespace davit::test {
namespace {

#ifdef __aarch64__
constexpr std::string_view architecture = "arm64";
#else
constexpr std::string_view architecture = "amd64";
#endif

Json from_image(std::string_view path, std::string_view version, std::string_view path_in_image) {
  return {{"path", path},
          {"permissions", 0750},
          {"content",
           {{"imageRef",
             {{"image", concat("registry.test/tools", version)}, {"filePathInImage", path_in_image}}}}}};
}

class Images : public NodeAgent {
 protected:
  Images() { write_default_hosts(concat("server = ", quote(registry.url))); }

  /// Writes the default hosts.toml. Every test points it at a loopback server or proxy, so that no DNS lookup
  /// is made.
  void write_default_hosts(const std::string& hosts) {
    machine.write("/etc/containerd/certs.d/_default/hosts.toml", hosts);
  }

  static Osc tool(std::string_view version, std::string_view path_in_image = "/tool") {
    return {.files = {from_image("/etc/a", version, path_in_image)},
            .units = {service("a", "filePaths: [/etc/a]")}};
  }

  [[nodiscard]] int memory_kib(std::string_view field) const {
    const std::string status = os::read_file(concat("/proc/", host->pid(), "/status"));
    return std::stoi(status.substr(status.find(field) + field.size()));
  }

  DockerRegistry registry;
};

TEST_F(Images, TheUpperLayerOfOurPlatformWins) {
  const auto platform = [&](std::string_view cpu, const std::string& text) {
    return registry.push(cpu, {registry.layer("echo lower >tool"), registry.layer("echo " + text + " >tool")})
        .set("platform", {{"os", "linux"}, {"architecture", cpu}});
  };
  registry.put("multi",
               {{"mediaType", "application/vnd.oci.image.index.v1+json"},
                {"manifests", Json::array({platform("s390x", "theirs"), platform(architecture, "ours")})}});
  apply(tool(":multi"));
  EXPECT_THAT(machine.starts("a"), ElementsAre("ours"));
  EXPECT_EQ(machine.mode("/etc/a"), "750");
}

TEST_F(Images, LinksAreFollowedThroughLayersOfEveryCompression) {
  registry.push(
      "1",
      {registry.layer(
           "mkdir -p usr/bin ko-app; ln -s usr/bin bin; echo plain >usr/bin/a; ln usr/bin/a usr/bin/hard;"
           "echo ko >ko-app/gardener-node-agent; echo accent >é",
           "cat"),
       registry.layer("mkdir -p usr/bin etc; echo zstd >usr/bin/a; echo inside >etc/passwd", "zstd"),
       registry.layer("ln -s /bin/a absolute; ln -s ../../../etc/passwd escaping"), registry.layer("true")},
      docker_manifest);
  const std::map<std::string, std::string> expected{{"/absolute", "zstd\n"},
                                                    {"bin/hard", "plain\n"},
                                                    {"/escaping", "inside\n"},
                                                    {"/gardener-node-agent", "ko\n"},
                                                    {"/é", "accent\n"}};
  Osc osc;
  for (const auto& [path, text] : expected) osc.files.push_back(from_image("/etc/out/" + path, ":1", path));
  apply(osc);
  for (const auto& [path, text] : expected) EXPECT_EQ(machine.read("/etc/out/" + path), text) << path;
  EXPECT_EQ(machine.sh(concat("ls -A ", state_directory, "/tmp")), "");
}

TEST_F(Images, AHiddenPathOrANonRegularFileFailsTheSync) {
  registry.push(
      "1",
      {registry.layer("mkdir opaque gone target; touch tool opaque/a gone/a target/a; ln -s target replaced;"
                      "ln -s loop loop; mkfifo pipe"),
       registry.layer(
           "mkdir opaque replaced; touch .wh.tool .wh.gone opaque/.wh..wh..opq; echo new >opaque/b")});
  registry.push("junk", {registry.blob("seq 1000")});
  for (const std::string path : {"/tool", "/opaque/a", "/gone/a", "/replaced/a"})
    submit_failing(tool(":1", path), path + ".*the image has no such file");
  submit_failing(tool(":1", "/loop"), "more than 40 links");
  submit_failing(tool(":1", "/pipe"), "/pipe.*not a regular file");
  submit_failing(tool(":1", "/target"), "/target.*not a regular file");
  submit_failing(tool(":junk"), "not a readable tar archive");
  submit_failing(tool(":none"), "status 404");
  EXPECT_EQ(machine.read("/etc/a"), absent);
  apply(tool(":1", "/opaque/b"));
  EXPECT_THAT(machine.starts("a"), ElementsAre("new"));
}

TEST_F(Images, ContentThatDoesNotMatchItsDigestLeavesTheOldFile) {
  registry.push("old", {registry.layer("echo old >tool")});
  apply(tool(":old"));

  // The altered byte comes after the requested file in the layer.
  const Json layer = registry.layer("echo new >tool; echo tail >z", "cat");
  registry.push("altered", {layer});
  registry.tamper(layer, "s/tail/fail/");
  submit_failing(tool(":altered"), "blobs.*does not match its digest");

  const Json manifest = registry.push("pinned", {registry.layer("echo new >tool")});
  registry.tamper(manifest, "s/v1.tar/v2.tar/");
  submit_failing(tool(concat(":old@", manifest["digest"].as_string())),
                 "manifests.*does not match its digest");

  EXPECT_EQ(machine.read("/etc/a"), "old\n");
  EXPECT_THAT(machine.starts("a"), ElementsAre("old"));
}

TEST_F(Images, ComeThroughAMirrorOfTheSameConfigAndOnlyWhenTheEntryChanges) {
  const std::string dead = concat("http://127.0.0.1:", free_port());
  write_default_hosts("server = " + quote(dead));
  machine.add_containerd();
  registry.push("1", {registry.layer("echo first >tool")});
  Osc osc = tool(":1");
  osc.cri = containerd(concat("registries: [{upstream: registry.test, server: '", dead, "', hosts: [{url: '",
                              registry.url, "'}]}]"));
  apply(osc);

  registry.push("1", {registry.layer("echo moved >tool")});
  osc.files.push_back(file("/etc/other", ""));
  apply(osc);
  EXPECT_THAT(machine.starts("a"), ElementsAre("first"));

  // A repair of drift pulls the image that the tag points to now.
  machine.write("/etc/a", "damaged");
  host->start();
  EXPECT_TRUE(eventually([&] { return machine.starts("a"); }, ElementsAre("first", "moved")));
}

TEST_F(Images, BadMirrorsAreSkippedAndTagsNeedTheResolveCapability) {
  registry.push("1", {registry.layer("echo good >tool")});
  const ScriptedServer wrong_content(
      [](Exchange& exchange) { exchange.reply(200, R"({"schemaVersion": 2})"); });
  const ScriptedServer truncating([](Exchange& exchange) {
    exchange.start_chunked();
    exchange.send_chunk("{");
    exchange.cut();
  });
  const ScriptedServer redirect_loop(
      [](Exchange& exchange) { exchange.reply(302, "", {{"Location", "again"}}); });
  const ScriptedServer endless([](Exchange& exchange) {
    for (exchange.start_chunked(); exchange.send_chunk(std::string(65536, ' '));) {
    }
  });
  write_default_hosts(
      concat("server = ", quote(registry.url), "\n[host.", quote(wrong_content.url() + "/cache"),
             "]\ncapabilities = ['pull']\noverride_path = true\n[host.", quote(truncating.url()), "]\n[host.",
             quote(redirect_loop.url()), "]\n[host.", quote(endless.url()), "]\n"));
  apply(tool(":1"));
  EXPECT_EQ(machine.read("/etc/a"), "good\n");
  ASSERT_EQ(wrong_content.requests().size(), 1);
  EXPECT_THAT(wrong_content.requests().front().target,
              testing::MatchesRegex("/cache/tools/blobs/sha256:.*\\?ns=registry.test"));
  EXPECT_EQ(redirect_loop.requests().at(1).target, "/v2/tools/manifests/again");
}

TEST_F(Images, AnAnonymousTokenIsFetchedAndDoesNotFollowARedirect) {
  registry.push("1", {registry.layer("echo good >tool")});
  const ScriptedServer storage([&](Exchange& exchange) {
    exchange.reply(307, "", {{"Location", registry.url + exchange.request().path}});
  });
  const ScriptedServer front([&](Exchange& exchange) {
    const Received& request = exchange.request();
    if (request.path == "/token") {
      exchange.reply(200, Json{{"token", request.parameter("service") + request.parameter("scope")}}.dump());
    } else if (request.header("authorization") != "Bearer a&b,repository:tools:pull") {
      exchange.reply(401, "",
                     {{"WWW-Authenticate", concat("Bearer realm=\"http://", request.header("host"),
                                                  R"(/token",service="a&b,")")}});
    } else {
      exchange.reply(307, "", {{"Location", storage.url() + request.path}});
    }
  });
  write_default_hosts("server = " + quote(front.url()));
  apply(tool(":1"));
  EXPECT_EQ(machine.read("/etc/a"), "good\n");
  ASSERT_EQ(storage.requests().size(), 2);
  for (const Received& request : storage.requests()) EXPECT_EQ(request.header("authorization"), "");
}

TEST_F(Images, AnHttpsServerNeedsItsCaAndCannotRedirectToHttp) {
  registry.push("1", {registry.layer("echo good >tool")});
  const Certificate ca = Certificate::root("registry");
  const ScriptedServer front(
      [&](Exchange& exchange) {
        const std::string& path = exchange.request().path;
        if (path.ends_with("/plain"))
          return void(exchange.reply(307, "", {{"Location", registry.url + path}}));
        const net::Request request{.target = path, .headers = {{"Accept", std::string(oci_manifest)}}};
        exchange.reply(200, net::Client(net::parse_url(registry.url)).send(request, {}).body);
      },
      {.tls = ca.server()});
  write_default_hosts("server = " + quote(front.url()));
  submit_failing(tool(":1"), "certificate");
  machine.write("/etc/ca.pem", ca.pem);
  write_default_hosts(concat("ca = '/etc/ca.pem'\nserver = ", quote(front.url())));
  submit_failing(tool(":plain"), "away from https");
  apply(tool(":1"));
  EXPECT_EQ(machine.read("/etc/a"), "good\n");
}

TEST_F(Images, ComeThroughTheProxyThatTheEnvironmentNames) {
  registry.push("1", {registry.layer("echo good >tool")});
  const ScriptedServer proxy([&](Exchange& exchange) {
    exchange.send_raw("HTTP/1.1 200 OK\r\n\r\n");
    exchange.relay(net::parse_url(registry.url).port);
  });
  write_default_hosts("server = 'http://registry.test'");
  start("{}", {"HTTP_PROXY=" + proxy.url(), "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"});
  apply(tool(":1"));
  EXPECT_EQ(machine.read("/etc/a"), "good\n");
  EXPECT_EQ(proxy.requests().at(0).target, "registry.test:80");
}

// The environment variable NODEAGENT_FILE_MB sets the size of the file.
TEST_F(Images, MemoryDoesNotGrowWithTheFile) {
  const char* wanted = std::getenv("NODEAGENT_FILE_MB");
  const std::string bytes = concat(wanted ? wanted : "60", "000000");
  registry.push("1", {registry.layer(concat("head -c ", bytes, " /dev/urandom >tool"), "gzip -1")});
  apply({.files = {file("/etc/small", "1")}, .units = {service("small")}});
  const int idle = memory_kib("VmRSS:");
  const std::string checksum = submit({.files = {from_image("/etc/large", ":1", "/tool")}});
  ASSERT_TRUE(eventually([&] { return applied(); }, checksum, 3min));
  EXPECT_EQ(machine.sh("stat -c %s /etc/large"), bytes);
  const int peak = memory_kib("VmHWM:");
  std::cout << "Resident KiB: " << idle << " idle, " << peak << " at the peak\n";
  EXPECT_LT(idle, 20 << 10);
  EXPECT_LT(peak, 40 << 10);
}

}  // namespace
}  // namespace davit::test
