// Checks what GCC and Clang say about code that uses generated structs.

#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/testing.hpp>

namespace davit::test {
namespace {

class Compilers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    DAVIT_REQUIRE(!shell(R"(command -v "$1" || true)", {GetParam()}).empty(),
                  GetParam() + " is not installed");
  }

  // Returns the diagnostics, without the lines of source that compilers quote in them.
  std::string check(const std::string& source) {
    directory.write("source.cpp", source);
    return shell(
        R"(cd "$1"; test "$2" = g++ && quiet=-fno-diagnostics-show-caret || quiet=-fno-caret-diagnostics
                    LC_ALL=C "$2" -std=c++20 -fsyntax-only -Wall -Wshadow -Wconversion -Wpedantic $quiet -I"$3" source.cpp 2>&1 || true)",
        {directory.path(), GetParam(), source_path("sdk/include")});
  }

  Scratch directory;
};

TEST_P(Compilers, RefuseAMisspeltOrWronglyTypedMemberOnItsLine) {
  // Each line comes with a word that its error must have.
  const std::vector<std::pair<std::string, std::string>> slips{
      {"int n = d.spec.replcas;", "replcas"},
      {"d.spec.replcas = 1;", "replcas"},
      {"SecurityContext c{.readOnlyRootFileSystem = true};", "readOnlyRootFileSystem"},
      {"d.spec.replicas = \"3\";", "Value<"},
      {"d.spec.replicas = 1.5;", "Value<"},
      {"d.spec.paused = \"false\";", "Value<bool>"},
      {"Container c{.image = 3};", "String"},
      {"std::string s = d.spec.replicas;", "Value<"},
      {"d.spec.template_.spec.restartPolicy = \"Nevr\";", "this_is_not_a_value_of_the_enum"},
      {"bool b = d.spec.strategy.type == \"Recreat\";", "this_is_not_a_value_of_the_enum"},
  };
  std::string source = "#include <davit/k8s/apps_v1.hpp>\nusing namespace davit::k8s;\n";
  for (std::size_t i = 0; i < slips.size(); ++i)
    source += concat("void f", i, "(Deployment& d) { ", slips[i].first, " }\n");
  const std::string errors = check(source);
  for (std::size_t i = 0; i < slips.size(); ++i) {
    const std::size_t start = errors.find(concat("source.cpp:", i + 3, ":"));
    ASSERT_NE(start, std::string::npos) << slips[i].first << " compiles:\n" << errors;
    const std::string about_line =
        errors.substr(start, errors.find(concat("source.cpp:", i + 4, ":")) - start);
    EXPECT_THAT(about_line, testing::AllOf(testing::HasSubstr("error"), testing::HasSubstr(slips[i].second)))
        << slips[i].first;
  }
}

TEST_P(Compilers, RefuseAReconcileWhoseStatusIsACopy) {
  EXPECT_THAT(check(R"(#include <davit/k8s/core_v1.hpp>
                       #include <davit/operator.hpp>
                       using namespace davit;
                       void reconcile(Context&, const k8s::Node&, k8s::Node::Status, Children&);
                       void setup(Setup& setup) { setup.operates<k8s::Node>("a", reconcile); })"),
              testing::HasSubstr("must take its status as `Parent::Status&`"));
}

TEST_P(Compilers, AcceptTheHeaderForAwkwardSchemasWithoutAWarning) {
  const Finished generated = run_davit({"gen", source_path("tests/integration/sdk/awkward_crds.yaml"),
                                        source_path("tests/integration/sdk/recursive_openapi.json")});
  ASSERT_EQ(generated.status, 0) << generated.err;
  directory.write("generated.hpp", generated.out);
  EXPECT_EQ(check(R"(#include <cerrno>
                     #include <sys/stat.h>
                     #include "generated.hpp"
                     template <class... T> bool use() { return ((davit::from_json<T>({}) == T{} && !T{}) && ...); }
                     bool all = use<api::Awkward, api::Status, api::v0::Status, api::forest_v2::Tree>();
                     int macro = EINVAL;)"),
            "");
}

TEST_P(Compilers, AcceptTheRecipes) {
  const Finished generated = run_davit({"gen", source_path("sdk/examples/webapp/crd.yaml"), "--settings",
                                        source_path("sdk/examples/webapp/settings.yaml")});
  directory.write("generated.hpp", generated.out);
  const std::string code =
      shell(R"(sed -n '/^```cpp/,/^```/{/^```/!p}' "$1")", {source_path("docs/recipes.md")});
  ASSERT_THAT(code, testing::HasSubstr("in_each_namespace"));
  EXPECT_EQ(check(code), "");
}

INSTANTIATE_TEST_SUITE_P(Both, Compilers, testing::Values("g++", "clang++-19"),
                         [](const auto& one) { return one.index == 0 ? "Gcc" : "Clang"; });

}  // namespace
}  // namespace davit::test
