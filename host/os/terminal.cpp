#include "os/terminal.hpp"

#include "os/environment.hpp"

#include <davit/text.hpp>

#include <unistd.h>

#include <algorithm>

namespace davit::os {

bool wants_colour() {
  return ::isatty(STDOUT_FILENO) == 1 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  // A terminal also obeys some control characters beyond ASCII, and those are among what YAML forbids.
  return escape_for_yaml(valid_utf8(text));
}

}  // namespace davit::os
