#include "nodeagent/config/containerd.hpp"
#include "helpers.hpp"
#include "nodeagent/base/toml.hpp"

namespace nodeagent {
namespace {

std::string edited(std::string_view text, std::string_view fields,
                   const std::string& release = "1.6.20~ds1") {
  const auto version = [&] { return concat("containerd example/containerd ", release, " abc\n"); };
  const Containerd wanted = containerd_with(fields).containerd.value();
  std::string result = edit_containerd_config(text, wanted, version).value_or(std::string(text));
  EXPECT_EQ(edit_containerd_config(result, wanted, version), std::nullopt) << "a second edit changes\n"
                                                                           << result;
  return result;
}

MATCHER_P(is_toml, text, "") {
  return parse_toml(arg) == parse_toml(text);
}

TEST(Containerd, VersionsOneAndTwoHaveOneCriTableAndKeepOtherValues) {
  const std::string kept = "ratio = 0.1\nwhen = 2020-01-02T03:04:05Z\ntext = \"a\\\"\\n\\\\é\"\nnone = nan\n";
  EXPECT_THAT(edited(kept + "imports = ['a']", ""), is_toml(kept + R"(
      imports = ['a', '/etc/containerd/conf.d/*.toml']
      [plugins.'io.containerd.grpc.v1.cri']
      sandbox_image = 'pause'
      registry.config_path = '/etc/containerd/certs.d'
      containerd.runtimes.runc.options.SystemdCgroup = true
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
      good, [&](const std::string& text) { edit_containerd_config(text, wanted, [] { return "a b 2.2"; }); });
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
