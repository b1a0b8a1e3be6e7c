// The entry point for libFuzzer. The environment variable HARNESS names the harness. Without it, each
// harness's seed is written into a directory of its name.

#include "harnesses.hpp"

#include <davit/error.hpp>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

using davit::test::Harness;
using davit::test::harnesses;

const Harness* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  const char* const name = std::getenv("HARNESS");
  for (const Harness& harness : harnesses()) {
    if (name && harness.name == name) chosen = &harness;
    if (name) continue;
    std::filesystem::create_directory(harness.name);
    std::ofstream(std::filesystem::path(harness.name) / "seed") << harness.seed;
  }
  if (!chosen) std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    chosen->run({reinterpret_cast<const char*>(bytes), size});
  } catch (const davit::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
