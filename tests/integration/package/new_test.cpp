// Tests shell completion, and the parts of `davit new` that need no compiler.

#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/testing.hpp>

#include <filesystem>

namespace davit::test {
namespace {

using testing::HasSubstr;

Finished davit_new(const Scratch& directory, const std::string& name, const std::string& language = "cpp") {
  return run({.words = {build_path("bin/davit"), "new", "--lang", language, "--", name},
              .directory = directory.path()});
}

TEST(New, RefusesANameThatIsUnfitOrTakenAndWritesNothing) {
  const Scratch directory;
  for (const std::string name :
       {"", "Upper", "a/b", "../a", "-a", "a-", "1a", "a b", "a\"b", "under_score"}) {
    const Finished refused = davit_new(directory, name);
    EXPECT_EQ(refused.status, 2) << name;
    EXPECT_THAT(refused.err, HasSubstr("is not a valid plugin name"));
  }
  EXPECT_THAT(davit_new(directory, std::string(41, 'a')).err, HasSubstr("up to 40"));
  EXPECT_THAT(davit_new(directory, "sandbox").err, HasSubstr("already has a plugin named sandbox"));
  EXPECT_EQ(davit_new(directory, "a", "go").status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
}

TEST(New, LeavesWhatExistsAlone) {
  const Scratch directory;
  directory.write("file", "mine");
  directory.write("folder/plugin.cpp", "mine");
  EXPECT_THAT(davit_new(directory, "file").err, HasSubstr("./file exists"));
  EXPECT_THAT(davit_new(directory, "folder").err, HasSubstr("./folder exists"));
  EXPECT_EQ(shell(R"(cd "$1"; cat file folder/*)", {directory.path()}), "minemine");
}

TEST(New, FillsInEveryPlaceholderAndKeepsTheNameAString) {
  for (const std::string language : {"c", "cpp"}) {
    const Scratch directory;
    ASSERT_EQ(davit_new(directory, "no", language).status, 0);
    EXPECT_EQ(shell(R"(grep -rE '@[a-z]+@' "$1" || test $? = 1)", {directory.path()}), "");
    EXPECT_THAT(yaml(os::read_file(directory.path("no/config.yaml"))), includes({{"name", "no"}}));
    EXPECT_TRUE(yaml(os::read_file(directory.path("no/config.yaml")))["plugins"].contains("no"));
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
  EXPECT_EQ(offers({""}), "run plan check plugins manifests status why new gen completion version");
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
