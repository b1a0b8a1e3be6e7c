#include "helpers.hpp"
#include "nodeagent/base/bearer_challenge.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/image/manifest.hpp"

namespace nodeagent {
namespace {

const std::string digest = "sha256:" + std::string(64, 'a');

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
    EXPECT_THAT([&] { parse_image_ref(text); }, fails(Code::Invalid, "not a valid image reference")) << text;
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
