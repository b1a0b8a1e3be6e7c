#include "helpers.hpp"
#include "nodeagent/base/path.hpp"

namespace nodeagent {
namespace {

TEST(Config, AnInvalidConfigIsRejectedWithItsField) {
  const auto at = [](std::string_view path) {
    return concat("files: [{content: {inline: {}}, path: ", path, "}]");
  };
  for (const auto& [spec, cause] : Cases{
           {at("a"), "spec.files[0].path: must be absolute"},
           {at("/"), "not a directory"},
           {at("/a/"), "not a directory"},
           {at("/a/."), "not a directory"},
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
           {at("/a}, {content: {inline: {}}, path: /a/b"), "also needed as a directory"},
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
           {"criConfig: {name: containerd, containerd: {}}", "sandboxImage: is required"}}) {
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

}  // namespace
}  // namespace nodeagent
