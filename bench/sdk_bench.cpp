// Measures how long a plugin's author waits, with davit installed and no compiler cache. docs/performance.md
// explains the figures.

#include "load.hpp"
#include "stage.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <davit/testing.hpp>

#include <sys/resource.h>

#include <iostream>

namespace davit::test {
namespace {

struct Cost {
  double cpu_seconds = 0;
  double seconds = 0;
};

double cpu_seconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

class Author : public testing::Test {
 protected:
  Author() { shell(R"(cmake --install "$1" --prefix "$2")", {build_path(""), directory.path("prefix")}); }

  // Runs the script `ROUNDS` times, and prints and returns its median cost.
  Cost measure(std::string_view what, std::string_view script) {
    std::vector<double> cpu;
    std::vector<double> wall;
    for (std::size_t round = std::stoul(setting("ROUNDS", "3")); round > 0; --round) {
      const double cpu_before = cpu_seconds_of_children();
      const os::Instant began = os::Clock::now();
      shell(concat(R"(cd "$1"; PATH=$1/prefix/bin:$PATH; export CCACHE_DISABLE=1; )", script),
            {directory.path(), source_path("sdk/examples/webapp")});
      wall.push_back(seconds_since(began));
      cpu.push_back(cpu_seconds_of_children() - cpu_before);
    }
    const Cost median{quantile(cpu), quantile(wall)};
    std::cout << what << ": " << median.cpu_seconds << " s of CPU, in " << median.seconds << " s\n";
    return median;
  }

  Scratch directory;
};

TEST_F(Author, BuildsTheWebApp) {
  directory.write("webapp/CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.25)
      project(webapp CXX)
      find_package(davit REQUIRED)
      davit_add_plugin(webapp SOURCES webapp.cpp CRDS crd.yaml SETTINGS settings.yaml))");
  const auto first_build = [](std::string_view flags) {
    return concat(R"(cp "$2"/* webapp; cd webapp; rm -rf build; cmake -B build -DCMAKE_CXX_FLAGS=)", flags,
                  "; cmake --build build");
  };
  constexpr std::string_view after_edit = "cd webapp; echo >>webapp.cpp; cmake --build build";
  EXPECT_LE(measure("first build at -O0", first_build("-O0")).cpu_seconds, 40);
  EXPECT_LE(measure("after an edit at -O0", after_edit).cpu_seconds, 6);
  measure("first build at -O2", first_build("-O2"));
  measure("after an edit at -O2", after_edit);
}

TEST_F(Author, GetsFromNothingToAPassingTest) {
  const Cost cost = measure("from `davit new` to a passing test", R"(
      rm -rf greeter; davit new greeter; cd greeter
      cmake -B build; cmake --build build --parallel
      CI=true ctest --test-dir build -R offline --no-tests=error)");
  EXPECT_LT(cost.seconds, 60);
}

}  // namespace
}  // namespace davit::test
