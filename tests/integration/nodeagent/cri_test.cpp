// The config.toml files that nodes come with, on the real containerd.

#include "fixture.hpp"

namespace davit::test {
namespace {

constexpr std::string_view cri_table = "version = 2\n[plugins.'io.containerd.grpc.v1.cri']\n";
constexpr std::string_view mirror = "registry.mirrors.'a.test'.endpoint = ['https://mirror.test']\n";

class Cri : public NodeAgent {
 protected:
  void SetUp() override {
    DAVIT_REQUIRE(machine.has_program("containerd"), "containerd is not installed");
    machine.add_real_containerd(debian_config_toml);
  }

  [[nodiscard]] bool is_loaded() const { return machine.sh("ctr plugins ls id==cri").ends_with(" ok"); }
  [[nodiscard]] std::string dump() const { return machine.sh(R"(containerd config dump | tr \' \")"); }

  /// Returns a config whose edit makes the CRI plugin fail to load, while containerd keeps running.
  static Osc breaking() {
    return {.cri = containerd(
                "plugins: [{path: [io.containerd.grpc.v1.cri], values: {stream_idle_timeout: never}}]")};
  }
};

TEST_F(Cri, FollowsTheConfigWhateverFileTheNodeCameWith) {
  start("settleTime: 0s");
  machine.write("/etc/docker/certs.d/a.test/ca.crt", "");
  int round = 0;
  for (const auto& [before, kept] : std::vector<std::pair<std::string, std::string>>{
           {std::string(debian_config_toml), R"(bin_dir = "/usr/lib/cni")"},
           {"disabled_plugins = ['cri']", "disabled_plugins = []"},
           {"[plugins.cri]\nmax_concurrent_downloads = 7", "max_concurrent_downloads = 7"},
           {concat(cri_table, mirror), "https://mirror.test"},
           {concat(cri_table, "registry.config_path = '/etc/docker/certs.d'"),
            R"(config_path = "/etc/containerd/certs.d:/etc/docker/certs.d")"},
           {concat(cri_table, "registry.configs.'a.test'.tls.insecure_skip_verify = true"),
            "insecure_skip_verify = true"},
           {concat(cri_table, "registry.configs.'a.test'.auth.username = 'me'"), R"(username = "me")"},
           {concat(cri_table,
                   "containerd = {default_runtime_name = 'crun', runtimes.crun.runtime_type = "
                   "'io.containerd.runc.v2'}"),
            R"(default_runtime_name = "crun")"}}) {
    SCOPED_TRACE(before);
    machine.write(config_toml, before);
    const std::string image = concat("registry.test/pause:", ++round);
    apply({.cri = containerd("sandboxImage: " + image)});
    EXPECT_TRUE(is_loaded());
    EXPECT_THAT(dump(), AllOf(HasSubstr(kept), HasSubstr(quote(image)), HasSubstr("SystemdCgroup = true"),
                              HasSubstr(R"(runtime_type = "io.containerd.runc.v2")")));
  }
  EXPECT_THAT(host->log(), AllOf(Not(HasSubstr("reconcile failed")), Not(HasSubstr("CRI was not checked"))));
}

TEST_F(Cri, SettingsThatContainerdWouldNotFollowAreRefused) {
  start("settleTime: 0s");
  const std::string first_start = machine.property("containerd", "InvocationID");
  machine.write(config_toml, concat(cri_table, mirror));
  submit_failing({.cri = containerd("registries: [{upstream: b.test}]")}, "while registry.mirrors is set");
  machine.write("/etc/containerd/conf.d/theirs.toml", concat(cri_table, "max_concurrent_downloads = 7"));
  submit_failing({.cri = containerd()}, "overridden by /etc/containerd/conf.d/theirs.toml");
  EXPECT_EQ(machine.read(config_toml), concat(cri_table, mirror));
  EXPECT_EQ(machine.property("containerd", "InvocationID"), first_start);

  machine.write("/etc/containerd/conf.d/theirs.toml", "version = 2\noom_score = 7");
  apply({.cri = containerd("{registries: [{upstream: b.test}], plugins: [{op: remove, path: "
                           "[io.containerd.grpc.v1.cri, registry, mirrors]}]}")});
  EXPECT_TRUE(is_loaded());
  EXPECT_THAT(dump(), HasSubstr(R"(config_path = "/etc/containerd/certs.d")"));
}

TEST_F(Cri, EditsThatBreakItAreUndoneAndNotRepeated) {
  start("settleTime: 0s");
  const Osc fatal{
      .cri = containerd("plugins: [{path: [io.containerd.grpc.v1.cri], values: {sandbox_image: 1}}]")};
  for (const auto& [osc, cause] :
       {std::pair(breaking(), "its CRI plugin did not load"), std::pair(fatal, "result failed")}) {
    submit_failing(osc, concat("have been undone.*", cause));
    const std::string invocation = machine.property("containerd", "InvocationID");
    await_syncs(1);
    EXPECT_EQ(machine.property("containerd", "InvocationID"), invocation);
    EXPECT_EQ(machine.read(config_toml), debian_config_toml);
    EXPECT_TRUE(is_loaded());
  }
  EXPECT_EQ(applied(), "");
  await_event("CRIFailed", "Warning Undid the edits");
  apply({.cri = containerd()});
  EXPECT_TRUE(is_loaded());
}

TEST_F(Cri, DecidesOnARollbackOnItsOwnSocketAndAfterASlowStart) {
  machine.write(config_toml, "version = 2\ngrpc.address = '/run/other.sock'");
  machine.write("/etc/systemd/system/containerd.service.d/slow.conf",
                "[Service]\nType=simple\nExecStart=\nExecStart=/bin/sh -c 'sleep 0.3; exec containerd'");
  start("{rollback: true, settleTime: 0s}");
  apply({.cri = containerd()});
  const std::string before = machine.read(config_toml);
  submit(breaking());
  await_event("OSCRolledBack", "its CRI plugin did not load");
  EXPECT_EQ(machine.read(config_toml), before);
  EXPECT_THAT(machine.sh("ctr --address /run/other.sock plugins ls"),
              testing::ContainsRegex(" cri [^\n]* ok"));
}

}  // namespace
}  // namespace davit::test
