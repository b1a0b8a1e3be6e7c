// Tests what a plugin's author does with the packages, outside the checkout.

#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/testing.hpp>

#include <filesystem>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Package : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    exit_unless_possible({{source_path("scripts/kubernetes-programs"), "--installed"}});
  }

  // Both packages are unpacked under a prefix other than the one that they were built for.
  void unpack(const std::string& generator, const std::string& how) {
    shell(concat(R"(cd "$1" && cpack --config "$2" -G "$3" -B packages && mkdir prefix && )", how),
          {directory.path(), build_path("CPackConfig.cmake"), generator});
  }

  // Runs a script with the prefix on PATH, and with nothing else that says where davit is.
  std::string as_author(const std::string& script) {
    return shell(concat(use_ccache,
                        R"(unset DAVIT_BUILD; cd "$1"; prefix=$1/prefix; PATH=$prefix/bin:$PATH; )", script),
                 {directory.path()});
  }

  std::string plan_of_example(const std::string& project) {
    return as_author(concat("cd ", project, "; davit plan --offline -f example.yaml || test $? = 3"));
  }

  // Writes each block of the page whose fence names a file, as in "```cpp plugin.cpp", into the project.
  int follow_tutorial() {
    const std::string page = os::read_file(source_path("docs/tutorial.md"));
    std::string file;
    std::string content;
    int files = 0;
    for (const std::string_view line : split(page, '\n')) {
      if (!line.starts_with("```")) {
        content += concat(line, "\n");
        continue;
      }
      if (!file.empty()) directory.write("greeter/" + file, content);
      files += file.empty() ? 0 : 1;
      file = line.substr(std::min(line.find(' '), line.size() - 1) + 1);
      content.clear();
    }
    return files;
  }

  Scratch directory;
};

TEST_F(Package, FromTheDebANewPluginBuildsPassesItsTestsAndGrowsAsInTheTutorial) {
  unpack("DEB", "dpkg-deb --extract packages/*.deb root && mv root/usr/* prefix");
  EXPECT_THAT(as_author("dpkg-deb --field packages/*.deb Depends"),
              AllOf(HasSubstr("libssl3"), HasSubstr("libsystemd0")));
  EXPECT_THAT(as_author("kubectl-davit --help"), HasSubstr("kubectl davit status"));
  EXPECT_THAT(as_author("readelf --sections $prefix/lib/davit/plugins/sandbox.so"), HasSubstr(".symtab"));
  EXPECT_THAT(as_author("davit plugins"),
              AllOf(HasSubstr("nodeagent"), HasSubstr("operator"), HasSubstr("pvcscaling"),
                    HasSubstr("router"), HasSubstr("sandbox"), HasSubstr("sidecar")));
  EXPECT_THAT(as_author("davit new greeter; cd greeter; cmake -B build; cmake --build build; davit check"),
              HasSubstr("config.yaml is valid. Plugins: greeter"));
  EXPECT_THAT(plan_of_example("greeter"), HasSubstr("# create ConfigMap"));
  const std::string test = "cd greeter; CI=true ctest --test-dir build --verbose";
  EXPECT_THAT(as_author(test), AllOf(HasSubstr("[  PASSED  ] 3 tests"), HasSubstr("[  PASSED  ] 2 tests")));

  // The dependency files list every header that the compiler read.
  const std::string headers = as_author("find greeter/build -name '*.d' -exec cat {} +");
  EXPECT_THAT(headers, HasSubstr("prefix/include/davit/plugin.hpp"));
  for (const std::string& unwanted : {source_path("sdk"), std::string("/boost/"), std::string("/openssl/")})
    EXPECT_EQ(headers.find(unwanted), std::string::npos) << unwanted;

  ASSERT_EQ(follow_tutorial(), 3);
  EXPECT_THAT(as_author(test + " -R offline"),
              AllOf(HasSubstr("Tutorial."), HasSubstr("[  PASSED  ] 3 tests")));
}

TEST_F(Package, FromTheArchiveAPluginInCPassesItsTestsAndPkgConfigBuildsBothKinds) {
  unpack("TGZ", "tar --extract --file packages/*.tar.gz --strip-components 1 --directory prefix");
  EXPECT_THAT(as_author(R"(davit new my-plugin --lang c; cd my-plugin; cmake -B build; cmake --build build
                           CI=true ctest --test-dir build --verbose)"),
              AllOf(HasSubstr("[  PASSED  ] 3 tests"), HasSubstr("[  PASSED  ] 2 tests")));
  EXPECT_THAT(plan_of_example("my-plugin"), HasSubstr("# create ConfigMap"));
  EXPECT_THAT(as_author("ldd my-plugin/build/my-plugin.so"), testing::Not(HasSubstr("libstdc++")));

  for (const char* example : {"cstamp.c", "stamp.cpp"})
    std::filesystem::copy(source_path(concat("sdk/examples/", example)), directory.path());
  directory.write("config.yaml", "{version: 1, pluginPath: [.], plugins: {stamp: {}, cstamp: {}}}");
  EXPECT_THAT(as_author(R"sh(export PKG_CONFIG_PATH=$prefix/share/pkgconfig
      cc -shared -o cstamp.so cstamp.c $(pkg-config --cflags --libs davit)
      c++ -std=c++20 -shared -o stamp.so stamp.cpp $(pkg-config --variable=sdk_source davit) $(pkg-config --cflags --libs davit)
      davit check)sh"),
              AllOf(HasSubstr("cstamp"), HasSubstr(" stamp")));
}

}  // namespace
}  // namespace davit::test
