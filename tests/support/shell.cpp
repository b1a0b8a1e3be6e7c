#include "support/shell.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/process.hpp>

namespace davit::test {

std::string shell(const std::string& script, const std::vector<std::string>& arguments) {
  Command command{{"/bin/bash", "-euo", "pipefail", "-c", script, "bash"}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  const Finished finished = run(command, std::chrono::minutes(10));
  must(satisfies(finished, testing::Field(&Finished::status, 0)) << "\nfrom " << script);
  return finished.out;
}

}  // namespace davit::test
