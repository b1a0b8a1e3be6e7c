// All that the plugin reads and writes as text.

#include "configs.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/base/toml.hpp"
#include "nodeagent/config/containerd.hpp"
#include "nodeagent/config/hosts.hpp"
#include "nodeagent/image/manifest.hpp"
#include "support/random.hpp"

namespace nodeagent {
namespace {

using davit::test::fails;
using davit::test::Random;
using davit::test::yaml;
using testing::ElementsAre;
using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

const std::string digest = "sha256:" + std::string(64, 'a');

/// Runs `read` on damaged copies of `text`, which it must take or refuse with an `Error`, and does both.
void check_damaged_copies(const std::string& text, const std::function<void(const std::string&)>& read) {
  constexpr int rounds = 1500;
  Random random;
  int rejected = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      read(random.damage(text));
    } catch (const Error&) {
      ++rejected;
    }
  }
  EXPECT_GT(rejected, 0);
  EXPECT_LT(rejected, rounds);
}

TEST(Config, AnInvalidConfigIsRejectedWithItsField) {
  const auto at = [](std::string_view path) {
    return concat("files: [{content: {inline: {}}, path: ", path, "}]");
  };
  for (const auto& [spec, cause] : Cases{
           {at("a"), "spec.files[0].path: must be absolute"},
           {at("/"), "not a folder"},
           {at("/a/"), "not a folder"},
           {at("/a/."), "not a folder"},
           {at("/a/../b"), "not allowed"},
           {at(R"("/a\0b")"), "NUL"},
           {at("/" + std::string(256, 'a')), "longer than 255"},
           {at("/etc/.davit-unfinished"), "reserved"},
           {at("/var/lib"), "keeps its state"},
           {at("/var//lib/gardener-node-agent/./davit-journal.json"), "keeps its state"},
           {at("/var/lib/gardener-node-agent/tmp/a"), "keeps its state"},
           {at("/a, permissions: '0644'"), "permissions: must be an integer"},
           {at("/a}, {content: {inline: {}}, path: //a"),
            "files[1].path: \"/a\" already comes from spec.files[0].path"},
           {at("/a}, {content: {inline: {}}, path: /a/b"), "also needed as a folder"},
           {at("/etc/systemd/system/a") + "\nunits: [{name: a, content: ''}]", "units[0].name"},
           {at("/etc/containerd/config.toml") +
                "\ncriConfig: {name: containerd, containerd: {sandboxImage: a}}",
            "already comes from spec.criConfig.containerd"},
           {"files: {}", "spec.files: must be a list"},
           {"files: [{path: /a}]", "content: must have exactly one"},
           {"files: [{path: /a, content: {inline: {}, secretRef: {}}}]", "exactly one"},
           {"files: [{path: /a, content: {inline: {data: 1}}}]", "data: must be a string"},
           {"files: [{path: /a, hostName: there, content: {inline: {encoding: b64, data: a}}}]",
            "data: it is not base64"},
           {"files: [{path: /a, content: {secretRef: {name: ../a, dataKey: b}}}]", "secretRef.name"},
           {"files: [{path: /a, content: {imageRef: {image: 'a b', filePathInImage: c}}}]", "imageRef.image"},
           {"units: [{name: ''}]", "name: is required"},
           {"units: [{name: ..}]", "not allowed"},
           {"units: [{name: a, dropIns: [{name: a/b}]}]", "dropIns[0].name"},
           {"units: [{name: a, command: reload}]", "command: must be start or restart or stop"},
           {"units: [{name: a, filePaths: [/a]}]", "filePaths[0]: no file entry"},
           {"criConfig: {cgroupDriver: none}", "cgroupDriver"},
           {"criConfig: {name: containerd, containerd: {}}", "sandboxImage: is required"},
           {"inPlaceUpdates: {}", "spec.inPlaceUpdates"}}) {
    EXPECT_THAT([&] { config_with(spec); }, fails(Code::Invalid, cause)) << spec;
  }
  for (const auto& [fields, cause] :
       Cases{{"plugins: [{path: []}]", "plugins[0].path"},
             {"plugins: [{path: [a], op: merge}]", "op"},
             {"plugins: [{path: [a], values: []}]", "values: must be a mapping"},
             {"plugins: [{path: [a], values: {a: {b: [null]}}}]", "null in a list"},
             {"plugins: [{path: [a], op: remove, values: {}}]", "op remove"},
             {"registries: [{upstream: a}, {upstream: a}]", "registries[1].upstream"},
             {"registries: [{upstream: ..}]", "upstream"},
             {"registries: [{upstream: 'https://a'}]", "upstream"},
             {"registries: [{upstream: a, server: 'ftp://a'}]", "server"},
             {"registries: [{upstream: a, hosts: [{url: 'https:///a'}]}]", "hosts[0].url"},
             {"registries: [{upstream: a, hosts: [{url: 'http://a'}, {url: 'http://a'}]}]", "hosts[1].url"},
             {"registries: [{upstream: a, hosts: [{url: 'http://a', capabilities: [read]}]}]",
              "capabilities[0]"}}) {
    EXPECT_THAT([&] { containerd_with(fields); }, fails(Code::Invalid, cause)) << fields;
  }
  EXPECT_THAT([] { read_config(document_with({}).set("kind", "Secret"), ""); }, fails(Code::Invalid, "kind"));
  EXPECT_THAT([] { read_config("text", ""); }, fails(Code::Invalid, "the document: must be a mapping"));
}

TEST(Config, AConfigThatIsTooLargeIsRejected) {
  const auto with_files = [](int count, const std::string& data) {
    Json files;
    while (count-- > 0)
      files.push({{"path", concat("/", count)}, {"content", {{"inline", {{"data", data}}}}}});
    read_new_config(document_with({{"files", std::move(files)}}), "", "");
  };
  EXPECT_THAT([&] { with_files(10'001, ""); }, fails(Code::Invalid, "more than 10000 files"));
  EXPECT_THAT([&] { with_files(9, std::string(1'000'000, 'a')); }, fails(Code::Invalid, "more than 8 MiB"));
}

TEST(Config, LaterEntriesOfAUnitWin) {
  const Config config = config_with(R"(
      files: [{path: /theirs, hostName: there, content: {inline: {}}}]
      units:
      - {name: a, enable: false, content: first, dropIns: [{name: d, content: first}], filePaths: [/theirs]}
      - {name: a, enable: true, command: stop, dropIns: [{name: d, content: second}]})");
  EXPECT_EQ(config.files.size(), 2);
  EXPECT_EQ(config.files.at("/etc/systemd/system/a").bytes, "first");
  EXPECT_EQ(config.files.at("/etc/systemd/system/a.d/d").bytes, "second");
  EXPECT_TRUE(config.units.at("a").enabled);
  EXPECT_FALSE(config.units.at("a").runs);
}

TEST(Config, IsWrittenAsYamlWithNoCharacterThatYamlForbids) {
  const std::string data = "\x01\x7F\u0085\u00A0\u2028\uFEFF\U0001F600";
  const Config config = read_config(
      document_with(
          {{"files", Json::array({{{"path", "/a"}, {"content", {{"inline", {{"data", data}}}}}}})}}),
      "");
  EXPECT_THAT(write_config(config), HasSubstr("\\u0001\\u007f\\u0085\u00A0\\u2028\\ufeff\U0001F600"));
  EXPECT_EQ(read_config(yaml(write_config(config)), "").files.at("/a").bytes, data);
}

TEST(Config, ADamagedConfigYieldsOnlyCleanPaths) {
  const Json document = document_with(yaml(R"(
      files: [{path: /a/.b/c., content: {inline: {}}}]
      units: [{name: .a, content: '', dropIns: [{name: .b}]}]
      criConfig: {name: containerd, containerd: {sandboxImage: a, registries: [{upstream: a.b}]}})"));
  check_damaged_copies(document.dump(), [](const std::string& text) {
    const Config config = read_new_config(Json::parse(text), "here", "");
    for (const auto& [path, file] : config.files) EXPECT_EQ(path, clean(path));
    EXPECT_EQ(read_config(Json::parse(write_config(config)), "here").files.size(), config.files.size());
  });
}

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
                                         {"plugins.a = 1", "\"a\" is no table"},
                                         {"\n[a", "line 2"},
                                         {deep + "a = 1", "dots"}}) {
    EXPECT_THAT([&] { edited(text, "plugins: [{path: [a, b]}]"); }, fails(Code::Failed, cause)) << cause;
  }
  const auto with_value = [](const std::string& text) {
    edited("", "plugins: [{path: [a], values: {b: " + text + "}}]");
  };
  EXPECT_THAT([&] { with_value(deep); }, fails(Code::Failed, "would make it unreadable"));
  EXPECT_THAT([&] { with_value(std::string(max_small_file_bytes, 'a')); },
              fails(Code::Failed, "would make it too long"));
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

TEST(ImageRefs, HaveDockersDefaults) {
  for (const auto& [text, expected] :
       std::map<std::string, ImageRef>{{"busybox", {"docker.io", "library/busybox", "latest"}},
                                       {"docker.io/busybox:1.36", {"docker.io", "library/busybox", "1.36"}},
                                       {"team/tool", {"docker.io", "team/tool", "latest"}},
                                       {"localhost/tool", {"localhost", "tool", "latest"}},
                                       {"[::1]:5000/a/b:v1", {"[::1]:5000", "a/b", "v1"}},
                                       {"r.test:5000/a:v1@" + digest, {"r.test:5000", "a", "", digest}}}) {
    EXPECT_EQ(parse_image_ref(text), expected) << text;
  }
  for (const char* text :
       {"", "Tool", "a/../b", "../a", "a:", "a@sha256:1", "r.test/", "r.test:0/a", "a?b", "a:b#c"})
    EXPECT_THAT([&] { parse_image_ref(text); }, fails(Code::Invalid, "no image reference")) << text;
  check_damaged_copies("r.test:5000/a/b.c:v1", [](const std::string& text) {
    const ImageRef image = parse_image_ref(text);
    const std::string path = concat("/", image.registry, "/", image.repository, "/", image.tag);
    EXPECT_EQ(clean(path), path);
    EXPECT_EQ(path.find_first_of("?#% \n"), std::string::npos);
  });
}

TEST(BearerChallenges, HaveQuotedAndPlainParameters) {
  using Parameters = std::map<std::string, std::string>;
  EXPECT_EQ(parse_bearer_challenge(R"(BEARER Realm="https://a/b?c=d", service=e ,scope="f:pull,push\"")"),
            (Parameters{{"realm", "https://a/b?c=d"}, {"service", "e"}, {"scope", "f:pull,push\""}}));
  EXPECT_EQ(parse_bearer_challenge("Basic realm=a"), std::nullopt);
  Random random;
  for (int round = 0; round < 2000; ++round) {
    const std::string rest = random.text({"=", "\"", "\\", ",", " ", "a"}, 12);
    EXPECT_EQ(parse_bearer_challenge("Bearer realm=\"r\"," + rest).value().at("realm"), "r") << rest;
  }
}

TEST(Manifests, AnIndexGivesTheLowestVariantOfThePlatform) {
  const auto entry = [](int size, std::string_view platform) {
    return Json{{"digest", digest}, {"size", size}, {"platform", yaml(platform)}};
  };
  const std::string index =
      Json{{"schemaVersion", 2},
           {"manifests", Json::array({entry(1, "{os: windows, architecture: amd64}"),
                                      entry(2, "{os: linux, architecture: amd64, variant: v3}"),
                                      entry(3, "{os: linux, architecture: amd64}")})}}
          .dump();
  EXPECT_EQ(read_manifest(index, "amd64").platform_manifest.value().size, 3);
  EXPECT_THAT([&] { read_manifest(index, "arm64"); }, fails(Code::Failed, "not built for linux/arm64"));
  EXPECT_THAT([] { read_manifest(R"({"schemaVersion": 1})", ""); }, fails(Code::Invalid, "schemaVersion"));
  EXPECT_THAT([] { read_manifest(R"({"schemaVersion": 2, "layers": [{"digest": "../a"}]})", ""); },
              fails(Code::Invalid, "layers[0].digest"));
  check_damaged_copies(index, [](const std::string& text) {
    if (const auto platform_manifest = read_manifest(text, "amd64").platform_manifest) {
      EXPECT_TRUE(is_digest(platform_manifest->digest));
    }
  });
}

}  // namespace
}  // namespace nodeagent
