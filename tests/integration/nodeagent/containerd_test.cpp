#include "fixture.hpp"

#include "support/certificates.hpp"
#include "support/scripted_server.hpp"

namespace davit::test {
namespace {

constexpr std::string_view config_toml = "/etc/containerd/config.toml";

void answer_401(Exchange& exchange) {
  exchange.reply(401);
}

class Containerd : public NodeAgent {
 protected:
  Containerd() {
    machine.add_vendor_service("containerd");
    machine.write(config_toml, "version = 2\n");
  }

  [[nodiscard]] std::size_t restarts() const { return machine.starts("containerd").size() - 1; }
  [[nodiscard]] std::string hosts(std::string_view upstream) const {
    return machine.read(concat("/etc/containerd/certs.d/", upstream, "/hosts.toml"));
  }
  static std::string probed(std::string_view upstream, std::string_view url) {
    return concat("{readinessProbe: true, upstream: ", upstream, ", hosts: [{url: '", url, "'}]}");
  }
  void await_probe_failure(std::string_view url) {
    must(eventually([&] { return host->log(); },
                    testing::ContainsRegex(concat("waiting for a mirror[^\n]*", url))));
  }

  const std::uint16_t dead_port = free_port();
  const std::string dead_url = concat("http://127.0.0.1:", dead_port);
};

class RealContainerd : public Containerd {
 protected:
  void SetUp() override {
    DAVIT_REQUIRE(!machine.sh("command -v containerd || true").empty(), "containerd is not installed");
    start("containerdInRoot: true");
  }
  /// The settings as containerd reads them, with strings quoted alike in all its releases.
  [[nodiscard]] std::string dump() const {
    return machine.sh(R"(containerd config dump >/tmp/dump; tr \' \" </tmp/dump)");
  }
};

TEST_F(RealContainerd, AMissingOrEmptyConfigIsBuiltFromTheDefault) {
  for (const std::string command : {"rm -r /etc/containerd", ": >/etc/containerd/config.toml"}) {
    machine.sh(command);
    const std::string image = concat("registry.test/pause:", command.size());
    apply({.cri = containerd("sandboxImage: " + image)});
    EXPECT_THAT(dump(),
                AllOf(HasSubstr(quote(image)), HasSubstr("SystemdCgroup = true"), HasSubstr("/opt/cni/bin"),
                      HasSubstr(R"(config_path = "/etc/containerd/certs.d")")));
    EXPECT_THAT(machine.read(config_toml), AllOf(HasSubstr("conf.d/*.toml"), HasSubstr("pause_threshold")));
  }
  EXPECT_EQ(
      machine.sh(
          "cd /etc/containerd; echo $(stat -c %a . conf.d certs.d /var/bin/containerruntimes config.toml)"),
      "755 755 755 755 644");
  EXPECT_EQ(machine.property("containerd", "Environment"),
            "PATH=/var/bin/containerruntimes:/usr/local/bin:/usr/bin");
}

TEST_F(RealContainerd, AcceptsEditedNumbersOfBothTypes) {
  machine.sh("rm /etc/containerd/config.toml");
  await(submit_text(R"(
apiVersion: extensions.gardener.cloud/v1alpha1
kind: OperatingSystemConfig
spec:
  criConfig:
    name: containerd
    containerd:
      sandboxImage: registry.test/pause:1
      plugins:
      - {path: [io.containerd.grpc.v1.cri], values: {max_concurrent_downloads: 5}}
      - {path: [io.containerd.gc.v1.scheduler], values: {pause_threshold: 1}}
      - {path: [io.containerd.example.v1.test], values: {ratio: 2.5}}
      - {op: remove, path: [io.containerd.internal.v1.opt]})"));
  EXPECT_THAT(dump(),
              AllOf(HasSubstr("max_concurrent_downloads = 5\n"), HasSubstr("pause_threshold = 1.0\n")));
  EXPECT_THAT(machine.read(config_toml), AllOf(Not(HasSubstr("internal.v1.opt")), HasSubstr("ratio = 2.5\n"),
                                               HasSubstr("mutation_threshold = 100\n")));
}

TEST_F(Containerd, IsAskedForItsReleaseWhenTheConfigIsOfVersion3) {
  const Scratch directory;
  const std::string program = directory.write(
      "container d", "#!/bin/sh\n[ $1 = --version ] && echo containerd example/v2 v2.2.0 abc\n");
  machine.write(config_toml, "version = 3\n");
  start("containerdCommand: " + program);
  submit_failing({.cri = containerd()}, "cannot be found or run");
  run({{"/bin/chmod", "+x", program}});
  await("revision-1");
  EXPECT_THAT(machine.read(config_toml), AllOf(HasSubstr("bin_dirs"), HasSubstr("pinned_images")));
}

TEST_F(Containerd, RestartsOnlyForItsOwnSettingsAndThenOnce) {
  apply({.files = {file("/etc/a", "")}});
  EXPECT_EQ(restarts(), 0);
  apply({.cri = containerd()});
  EXPECT_EQ(restarts(), 1);
  apply({.cri = containerd("registries: [{upstream: a.test}]")});
  EXPECT_EQ(restarts(), 1);
  apply({.units = {yaml(tone_drop_in("loud") + "name: containerd.service")},
         .cri = containerd("sandboxImage: other")});
  EXPECT_THAT(machine.starts("containerd"), ElementsAre("", "", "loud"));
}

TEST_F(Containerd, AnInvalidConfigTomlIsNotChanged) {
  for (const auto& [text, cause] : {std::pair("version = 9\n", "none of 1 to 4"),
                                    std::pair("\npassword = hunter2\n", "line 2 is not valid TOML")}) {
    machine.write(config_toml, text);
    submit_failing({.files = {file("/etc/a", cause)}, .cri = containerd()}, cause);
    EXPECT_EQ(machine.read(config_toml), text);
  }
  EXPECT_EQ(machine.read("/etc/a"), absent);
  EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));
}

TEST_F(Containerd, KeepTheirOrderAndAreRemovedWithTheirDirectory) {
  const Json::Array kept{file("/etc/containerd/certs.d/b.test/deep/kept", "kept")};
  apply({.files = kept,
         .cri = containerd(
             "registries: [{upstream: a.test, hosts: [{url: 'http://z.test'}, {url: 'http://a.test'}]},"
             "             {upstream: b.test}]")});
  EXPECT_THAT(hosts("a.test"), testing::ContainsRegex("//z.test.*//a.test"));
  EXPECT_EQ(machine.mode("/etc/containerd/certs.d/a.test/hosts.toml"), "644");

  machine.sh("cd /etc/containerd/certs.d/a.test; mkdir more; touch more/stray; ln -s /etc/systemd link");
  apply({.files = kept, .cri = containerd()});
  EXPECT_EQ(machine.sh("cd /etc/containerd/certs.d; echo $(find *)"), "b.test b.test/deep b.test/deep/kept");
  EXPECT_EQ(machine.status("containerd"), "enabled active");
}

TEST_F(Containerd, AMirrorThatIsDownBlocksOnlyItsOwnFileAndTheAnnotation) {
  const ScriptedServer alive(answer_401);
  start();
  const std::string checksum =
      submit({.units = {service("a")},
              .cri = containerd(concat("registries: [{upstream: plain.test}, ", probed("down.test", dead_url),
                                       ", ", probed("up.test", alive.url()), "]"))});
  ASSERT_TRUE(eventually([&] { return hosts("up.test"); }, HasSubstr(alive.url())));
  EXPECT_NE(hosts("plain.test"), absent);
  EXPECT_EQ(hosts("down.test"), absent);
  EXPECT_EQ(applied(), "");
  EXPECT_THAT(machine.starts("a"), ElementsAre(""));

  // Probes are resumed by the next process.
  ASSERT_EQ(host->stop(), 0);
  host->start();
  await_probe_failure(dead_url);
  const ScriptedServer revived(answer_401, {.port = dead_port});
  await(checksum);
  EXPECT_THAT(hosts("down.test"), HasSubstr(dead_url));
  EXPECT_THAT(machine.starts("a"), ElementsAre(""));
}

TEST_F(Containerd, ANewConfigCancelsAProbe) {
  const ScriptedServer silent([](Exchange& exchange) { exchange.hang(); });
  start();
  submit({.cri = containerd(concat("registries: [", probed("a.test", silent.url()), "]"))});
  await_probe_failure(silent.url());
  apply({.cri = containerd()});
  ASSERT_TRUE(silent.wait_for_open_connections(0));
  EXPECT_TRUE(consistently([&] { return silent.requests().size(); }, silent.requests().size(), 2500ms));
  EXPECT_EQ(machine.sh("ls /etc/containerd/certs.d"), "");
}

TEST_F(Containerd, OnlyAnEditedRegistryIsProbedAgainAndKeepsItsFileMeanwhile) {
  const ScriptedServer alive(answer_401);
  const auto with = [&](std::string_view url) {
    return Osc{.cri = containerd(concat("registries: [", probed("edited.test", url), ", ",
                                        probed("same.test", alive.url()), "]"))};
  };
  apply(with(alive.url()));
  const std::size_t probes = alive.requests().size();
  host->start();
  submit(with(dead_url));
  await_probe_failure(dead_url);
  EXPECT_THAT(hosts("edited.test"), HasSubstr(alive.url()));
  apply(with(alive.url()));
  EXPECT_EQ(alive.requests().size(), probes);
}

TEST_F(Containerd, AProbeTrustsOnlyTheCaFromTheSameConfig) {
  const Certificate ca = Certificate::root("mirror");
  const ScriptedServer mirror(answer_401, {.tls = ca.server()});
  const auto trusting = [&](const std::string& pem, std::string_view upstream) {
    return Osc{.files = {file(concat("/etc/containerd/certs.d/", upstream, "/ca.pem"), pem)},
               .cri = containerd(concat("registries: [{readinessProbe: true, upstream: ", upstream,
                                        ", hosts: [{caCerts: [ca.pem], url: '", mirror.url(), "'}]}]"))};
  };
  apply(trusting(ca.pem, "a.test"));
  EXPECT_THAT(host->log(), Not(HasSubstr("ca.pem\\\": No such file")));
  EXPECT_THAT(hosts("a.test"), HasSubstr(R"(ca = ["ca.pem"])"));

  submit(trusting(Certificate::root("another").pem, "b.test"));
  await_probe_failure("certificate");
  EXPECT_EQ(hosts("b.test"), absent);
}

}  // namespace
}  // namespace davit::test
