#include "nodeagent/config/containerd.hpp"
#include "helpers.hpp"
#include "nodeagent/base/toml.hpp"

#include <fnmatch.h>

namespace nodeagent {
namespace {

using Files = std::map<std::string, std::string>;

ContainerdEnvironment node_with(const std::string& release, const Files& files = {}) {
  return {.get_version = [=] { return concat("containerd example/containerd ", release, " abc\n"); },
          .has_file = [=](const std::string& path) { return files.contains(path); },
          .read_matching =
              [=](const std::string& pattern) {
                Files matching = files;
                std::erase_if(matching, [&](const auto& file) {
                  return ::fnmatch(pattern.c_str(), file.first.c_str(), 0) != 0;
                });
                return matching;
              }};
}

std::string edited(std::string_view text, std::string_view fields, const std::string& release = "1.6.20~ds1",
                   const Files& files = {}) {
  const Containerd wanted = containerd_with(fields).containerd.value();
  const ContainerdEnvironment node = node_with(release, files);
  std::string result = edit_containerd_config(text, wanted, node).text.value_or(std::string(text));
  EXPECT_EQ(edit_containerd_config(result, wanted, node).text, std::nullopt) << "a second edit changes\n"
                                                                             << result;
  return result;
}

std::string conflict(std::string_view text, std::string_view fields, const ContainerdEnvironment& node) {
  return edit_containerd_config(text, containerd_with(fields).containerd.value(), node).conflict;
}

MATCHER_P(is_toml, text, "") {
  return parse_toml(arg) == parse_toml(text);
}

TEST(Containerd, VersionsOneAndTwoHaveOneCriTableAndKeepOtherValues) {
  const std::string kept = "ratio = 0.1\nwhen = 2020-01-02T03:04:05Z\ntext = \"a\\\"\\n\\\\é\"\nnone = nan\n";
  EXPECT_THAT(edited(kept + "imports = ['a']", ""), is_toml(kept + R"(
      version = 2
      imports = ['a', '/etc/containerd/conf.d/*.toml']
      [plugins.'io.containerd.grpc.v1.cri']
      sandbox_image = 'pause'
      registry.config_path = '/etc/containerd/certs.d'
      containerd.runtimes.runc.options.SystemdCgroup = true
      containerd.runtimes.runc.runtime_type = 'io.containerd.runc.v2'
      cni.bin_dir = '/opt/cni/bin')"));
}

TEST(Containerd, VersionThreeHasTwoCriTablesAndRelease22UsesBinDirs) {
  const std::string before = "version = 3\nplugins.'io.containerd.cri.v1.runtime'.cni.bin_dir = 'old'";
  const std::string edits =
      R"(plugins: [{path: [io.containerd.grpc.v1.cri, containerd, runtimes, a], values: {b: c}},
                                         {path: [io.containerd.grpc.v1.cri, other]}])";
  const std::string after = R"(
      version = 3
      imports = ['/etc/containerd/conf.d/*.toml']
      [plugins.'io.containerd.grpc.v1.cri'.other]
      [plugins.'io.containerd.cri.v1.images']
      pinned_images.sandbox = 'pause'
      registry.config_path = '/etc/containerd/certs.d'
      [plugins.'io.containerd.cri.v1.runtime']
      containerd.runtimes.runc.options.SystemdCgroup = true
      containerd.runtimes.runc.runtime_type = 'io.containerd.runc.v2'
      containerd.runtimes.a.b = 'c'
      )";
  EXPECT_THAT(edited(before, edits, "v2.1.9"), is_toml(after + "cni.bin_dir = '/opt/cni/bin'"));
  for (const char* release : {"v2.2.0", "2.10.1~ds1", "3.0.0-rc.1"})
    EXPECT_THAT(edited(before, edits, release), is_toml(after + "cni.bin_dirs = ['/opt/cni/bin']"));
  EXPECT_THAT([&] { edited(before, edits, "unknown"); }, fails(Code::Failed, "no release"));
}

TEST(Containerd, EditsSetReplaceAndDeleteKeys) {
  const toml::table after = parse_toml(edited(
      "[plugins.a]\nkept = 1\ndeleted = 1\nratio = 0.5\nnested = {old = 1, ratio = 0.5}\n[plugins.gone.deep]",
      R"(plugins: [{path: [a], values: {deleted: null, count: 5, ratio: 1, nested: {ratio: 2}, list: [{a.b: 1.5}]}},
                   {op: remove, path: [gone]}, {op: remove, path: [a, kept, missing]}])"));
  EXPECT_TRUE(*after["plugins"]["a"].as_table() ==
              parse_toml("kept = 1\ncount = 5\nratio = 1.0\nnested.ratio = 2.0\nlist = [{'a.b' = 1.5}]"));
  EXPECT_FALSE(after["plugins"]["gone"]);
}

TEST(Containerd, AVersionOneFileWithShortNamesKeepsThem) {
  const toml::table after =
      parse_toml(edited("disabled_plugins = ['cri', 'zfs']",
                        "plugins: [{path: [io.containerd.gc.v1.scheduler], values: {a: 1}}]"));
  EXPECT_FALSE(after["version"]);
  EXPECT_TRUE(*after["disabled_plugins"].as_array() == toml::array{"zfs"});
  EXPECT_EQ(after.at_path("plugins.cri.sandbox_image").value_or(""), std::string("pause"));
  EXPECT_EQ(after.at_path("plugins.scheduler.a").value_or(0), 1);
}

TEST(Containerd, TheDefaultRuntimeGetsTheCgroupDriverUnlessAnEditSetsIt) {
  const auto driver = [](std::string_view values) {
    const toml::table after = parse_toml(
        edited("plugins.cri.containerd.default_runtime_name = 'a'",
               concat("plugins: [{path: [cri, containerd, runtimes, a], values: {", values, "}}]")));
    return after.at_path("plugins.cri.containerd.runtimes.a.options.SystemdCgroup").value<bool>();
  };
  EXPECT_EQ(driver("runtime_type: io.containerd.runc.v2, options: {BinaryName: a}"), true);
  EXPECT_EQ(driver("runtime_type: io.containerd.runc.v2, options: {SystemdCgroup: false}"), false);
  EXPECT_EQ(driver("runtime_type: io.containerd.kata.v2"), std::nullopt);
  EXPECT_THAT(conflict("plugins.cri.containerd.default_runtime_name = 'a'", "", node_with("1.7")),
              HasSubstr("has no runtime_type"));
}

TEST(Containerd, AMissingRuntimeTypeAloneChangesOnlyAFileThatContainerd1Reads) {
  for (const int version : {2, 3}) {
    std::string text = edited(concat("version = ", version), "");
    text.insert(text.find("runtime_type"), "#");
    EXPECT_EQ(edited(text, "") == text, version == 3);
  }
}

TEST(Containerd, TheNodesCniDirectoryStaysUntilTheStandardOneHasPlugins) {
  for (const std::string before :
       {"plugins.cri.cni.bin_dir = '/own'",
        "version = 3\nplugins.'io.containerd.cri.v1.runtime'.cni.bin_dirs = ['/own']"}) {
    EXPECT_THAT(edited(before, "", "2.2", {{"/own/loopback", ""}}), testing::Not(HasSubstr("/opt/cni/bin")));
    EXPECT_THAT(edited(before, "", "2.2", {{"/own/loopback", ""}, {"/opt/cni/bin/loopback", ""}}),
                HasSubstr("/opt/cni/bin"));
  }
}

TEST(Containerd, DeprecatedRegistrySettingsExcludeTheConfigPath) {
  const std::string images = "version = 3\n[plugins.'io.containerd.cri.v1.images'.registry]\n";
  ContainerdEnvironment node = node_with("2.1");
  node.needs_hosts_files = true;
  for (const std::string setting : {"mirrors.a.endpoint = []", "configs.a.tls = {}"}) {
    EXPECT_THAT(edited(images + setting, ""), testing::Not(HasSubstr("config_path")));
    EXPECT_THAT(edited("version = 3", "", "2.1", {{"/etc/containerd/conf.d/a.toml", images + setting}}),
                testing::Not(HasSubstr("config_path")));
    EXPECT_THAT(conflict(images + setting, "", node), HasSubstr("cannot read /etc/containerd/certs.d"));
  }
  EXPECT_EQ(conflict(images + "mirrors = {}\nconfigs.a.auth.username = 'a'\nauths.b = {}", "", node), "");
  EXPECT_THAT(
      conflict(images + "config_path = '/own'",
               "plugins: [{path: [io.containerd.cri.v1.images, registry, mirrors, a]}]", node_with("2.1")),
      HasSubstr("registry.mirrors"));
}

TEST(Containerd, TheNodesOwnRegistryDirectoriesStayInTheConfigPath) {
  const Files own{{"/own", ""}};
  const auto config_path = [&](const std::string& before, const std::string& release) {
    const std::string table = "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry]\n";
    return parse_toml(edited(concat(table, "config_path = '", before, "'"), "", release,
                             own))["plugins"]["io.containerd.grpc.v1.cri"]["registry"]["config_path"]
        .value_or(std::string());
  };
  for (const char* before : {"/own", "/own/", "/etc/containerd/certs.d/:/own", "/missing::/own"}) {
    EXPECT_EQ(config_path(before, "1.7"), "/etc/containerd/certs.d:/own");
    EXPECT_EQ(config_path(before, "2.1"), before);
  }
  for (const char* release : {"1.7", "2.2"})
    EXPECT_EQ(config_path("/etc/containerd/certs.d:/etc/docker/certs.d", release), "/etc/containerd/certs.d");

  const std::string file =
      "version = 3\n[plugins.'io.containerd.cri.v1.images'.registry]\nconfig_path = '/own'";
  ContainerdEnvironment node = node_with("2.1", own);
  EXPECT_EQ(conflict(file, "", node), "");
  node.needs_hosts_files = true;
  EXPECT_THAT(conflict(file, "", node), HasSubstr("config_path names /own"));
  EXPECT_EQ(conflict(file,
                     "plugins: [{path: [io.containerd.cri.v1.images, registry], values: {config_path: "
                     "'/etc/containerd/certs.d:/own'}}]",
                     node),
            "");
}

TEST(Containerd, AnImportConflictsIfItReplacesAWantedSetting) {
  const auto with_import = [](const std::string& release, const std::string& text) {
    return conflict(
        "version = 2\nimports = ['a.toml']", "",
        node_with(release, {{"/etc/containerd/a.toml", "imports = ['b.toml', 'a.toml', 'config.toml']"},
                            {"/etc/containerd/b.toml", text}}));
  };
  const std::string cri = "[plugins.'io.containerd.grpc.v1.cri']\n";
  EXPECT_THAT(with_import("1.7", cri + "other = 1"), HasSubstr("overridden by /etc/containerd/b.toml"));
  EXPECT_EQ(with_import("1.7", edited("version = 2", "")), "");
  EXPECT_EQ(with_import("2.0", cri + "other = 1"), "");
  EXPECT_THAT(with_import("2.0", cri + "sandbox_image = 'other'"), HasSubstr("overridden"));
  EXPECT_THAT(with_import("2.0", "disabled_plugins = ['io.containerd.grpc.v1.cri']"),
              HasSubstr("disables CRI"));
  EXPECT_THAT(with_import("2.0", "["), HasSubstr("b.toml: line 1"));
}

TEST(Containerd, TheCriSocketComesFromTheLastFileThatNamesOne) {
  const toml::table config = parse_toml("grpc.address = '/a'");
  EXPECT_EQ(cri_socket({}, {}), "/run/containerd/containerd.sock");
  EXPECT_EQ(cri_socket(config, {{"", parse_toml("grpc.address = ''")}}), "/a");
  EXPECT_EQ(cri_socket(config, {{"", parse_toml("plugins.'io.containerd.server.v1.grpc'.address = '/b'")}}),
            "/b");
  EXPECT_EQ(cri_socket(parse_toml("disabled_plugins = ['cri']"), {}), "");
}

TEST(Containerd, AFileThatCannotBeEditedIsRejected) {
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "a.";
  for (const auto& [text, cause] : Cases{{"version = 0", "version"},
                                         {"version = '2'", "version"},
                                         {"imports = 1", "imports"},
                                         {"plugins = 1", "plugins"},
                                         {"plugins.a = 1", "\"a\" is not a table"},
                                         {"\n[a", "line 2"},
                                         {deep + "a = 1", "dots"}}) {
    EXPECT_THAT([&] { edited(text, "plugins: [{path: [a, b]}]"); }, fails(Code::Failed, cause)) << cause;
  }
  const auto with_value = [](const std::string& text) {
    edited("", "plugins: [{path: [a], values: {b: " + text + "}}]");
  };
  EXPECT_THAT([&] { with_value(deep); }, fails(Code::Failed, "would make the file unreadable"));
  EXPECT_THAT([&] { with_value(std::string(max_small_file_bytes, 'a')); },
              fails(Code::Failed, "would make the file too large"));
  const std::string good = edited("version = 2\na = [1, 2.5, 'x', {b = 1979-05-27}]", "");
  const Containerd wanted = containerd_with("").containerd.value();
  check_damaged_copies(
      good, [&](const std::string& text) { edit_containerd_config(text, wanted, node_with("2.2")); });
}

TEST(Toml, RandomTokensDoNotCrashTheParser) {
  Random random;
  int parsed = 0;
  for (int round = 0; round < 20'000; ++round) {
    try {
      parse_toml(random.text(
          {"[", "]", "{", "}", "=", "a=", ",", ".",          "'", "\"",    "\\", "\n",  " ", "#",
           "a", "1", "-", "+", "_", "0x", "e", "1979-05-27", "T", "07:32", ":",  "inf", "é", "\u00A0"},
          7));
      ++parsed;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("is not valid TOML"));
    }
  }
  EXPECT_GT(parsed, 0);
}

}  // namespace
}  // namespace nodeagent
