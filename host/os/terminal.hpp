#pragma once

#include <string>

namespace davit::os {

/// Returns whether standard output is a terminal on which the user has not turned colours off.
bool wants_colour();

/// Returns `text` as one line of valid UTF-8 with no control characters. Use it for names and messages from a
/// cluster, which could otherwise move the cursor or change the colours of the reader's terminal.
std::string printable(std::string text);

}  // namespace davit::os
