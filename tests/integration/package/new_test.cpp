// Tests shell completion, and the parts of `davit new` that need no compiler.

#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/testing.hpp>

#include <filesystem>

namespace davit::test {
namespace {

using testing::HasSubstr;

Finished davit_new(const Scratch& folder, const std::string& name, const std::string& language = "cpp") {
  return run({.words = {build_path("bin/davit"), "new", "--lang", language, "--", name},
              .directory = folder.path()});
}

TEST(New, RefusesANameThatIsUnfitOrTakenAndWritesNothing) {
  const Scratch folder;
  for (const std::string name :
       {"", "Upper", "a/b", "../a", "-a", "a-", "1a", "a b", "a\"b", "under_score"}) {
    const Finished refused = davit_new(folder, name);
    EXPECT_EQ(refused.status, 2) << name;
    EXPECT_THAT(refused.err, HasSubstr("is not a valid plugin name"));
  }
  EXPECT_THAT(davit_new(folder, std::string(41, 'a')).err, HasSubstr("up to 40"));
  EXPECT_THAT(davit_new(folder, "sandbox").err, HasSubstr("already has a plugin named sandbox"));
  EXPECT_EQ(davit_new(folder, "a", "go").status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(New, LeavesWhatExistsAlone) {
  const Scratch folder;
  folder.write("file", "mine");
  folder.write("folder/plugin.cpp", "mine");
  EXPECT_THAT(davit_new(folder, "file").err, HasSubstr("./file exists"));
  EXPECT_THAT(davit_new(folder, "folder").err, HasSubstr("./folder exists"));
  EXPECT_EQ(shell(R"(cd "$1"; cat file folder/*)", {folder.path()}), "minemine");
}

TEST(New, FillsInEveryPlaceholderAndKeepsTheNameAString) {
  for (const std::string language : {"c", "cpp"}) {
    const Scratch folder;
    ASSERT_EQ(davit_new(folder, "no", language).status, 0);
    EXPECT_EQ(shell(R"(grep -rE '@[a-z]+@' "$1" || test $? = 1)", {folder.path()}), "");
    EXPECT_THAT(yaml(os::read_file(folder.path("no/config.yaml"))), includes({{"name", "no"}}));
    EXPECT_TRUE(yaml(os::read_file(folder.path("no/values.yaml")))["plugins"].contains("no"));
  }
}

// Returns what bash would offer for the last word.
std::string offers(const std::vector<std::string>& words) {
  std::vector<std::string> line{build_path("bin/davit")};
  line.insert(line.end(), words.begin(), words.end());
  return shell(R"(source <("$1" completion bash)
                  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                  _davit "$1"
                  printf %s "${COMPREPLY[*]}")",
               line);
}

TEST(Completion, OffersCommandsOptionsAndTheirValues) {
  EXPECT_EQ(offers({""}), "run check plugins manifests status why new completion version");
  EXPECT_EQ(offers({"c"}), "check completion");
  EXPECT_EQ(offers({"run", "--k"}), "--kubeconfig");
  EXPECT_EQ(offers({"new", "a", "--lang", ""}), "cpp c");
  EXPECT_EQ(offers({"status", "-o", ""}), "json");
  EXPECT_EQ(offers({"completion", ""}), "bash fish zsh");
  EXPECT_EQ(offers({"plugins", "s"}), "sandbox sidecar");
  EXPECT_EQ(offers({"run", "--config", ""}), "");
  EXPECT_EQ(offers({"unknown", ""}), "");
}

}  // namespace
}  // namespace davit::test
