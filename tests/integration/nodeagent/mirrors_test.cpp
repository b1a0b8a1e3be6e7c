#include "fixture.hpp"
#include "support/certificates.hpp"
#include "support/scripted_server.hpp"

namespace davit::test {
namespace {

void answer_401(Exchange& exchange) {
  exchange.reply(401);
}

class Mirrors : public NodeAgent {
 protected:
  Mirrors() { machine.add_containerd(); }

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

TEST_F(Mirrors, KeepTheirOrderAndAreRemovedWithTheirDirectory) {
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

TEST_F(Mirrors, AMirrorThatIsDownBlocksOnlyItsOwnFileAndTheAnnotation) {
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

  // A restarted agent resumes the probes.
  ASSERT_EQ(host->stop(), 0);
  host->start();
  await_probe_failure(dead_url);
  const ScriptedServer revived(answer_401, {.port = dead_port});
  await(checksum);
  EXPECT_THAT(hosts("down.test"), HasSubstr(dead_url));
  EXPECT_THAT(machine.starts("a"), ElementsAre(""));
}

TEST_F(Mirrors, ANewConfigCancelsAProbe) {
  const ScriptedServer silent([](Exchange& exchange) { exchange.hang(); });
  start();
  submit({.cri = containerd(concat("registries: [", probed("a.test", silent.url()), "]"))});
  await_probe_failure(silent.url());
  apply({.cri = containerd()});
  ASSERT_TRUE(silent.wait_for_open_connections(0));
  EXPECT_TRUE(consistently([&] { return silent.requests().size(); }, silent.requests().size(), 2500ms));
  EXPECT_EQ(machine.sh("ls /etc/containerd/certs.d"), "");
}

TEST_F(Mirrors, OnlyAnEditedRegistryIsProbedAgainAndKeepsItsFileMeanwhile) {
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

TEST_F(Mirrors, AProbeTrustsOnlyTheCaFromTheSameConfig) {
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
