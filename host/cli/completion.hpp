// Shell completion. The scripts only pass the typed words to `davit complete`, so they never go out of date.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit::cli {

struct OptionSyntax {
  /// The names include their dashes. A positional argument has no name.
  std::vector<std::string> names;
  /// The value as the help shows it, such as "FILE" or "TEXT:{a,b}". It is empty for a flag.
  std::string value;
};

struct CommandSyntax {
  std::string name;
  std::vector<OptionSyntax> options;
};

std::string_view completion_script(std::string_view shell);

/// Returns the completions of the last of `words`, one on each line. `words` does not include the program's
/// name.
std::string complete(const std::vector<CommandSyntax>& commands, std::span<const std::string> words);

}  // namespace davit::cli
