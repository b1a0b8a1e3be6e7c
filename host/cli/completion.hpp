// Shell completion. The scripts only pass the words on to `davit complete`, so they never go stale.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit::cli {

struct OptionSyntax {
  /// With their dashes. A positional argument has none.
  std::vector<std::string> names;
  /// As the help shows it, such as "FILE" or "TEXT:{a,b}". Empty for a flag.
  std::string value;
};

struct CommandSyntax {
  std::string name;
  std::vector<OptionSyntax> options;
};

std::string_view completion_script(std::string_view shell);

/// What the last of `words` may become, one to a line. `words` follow the program's name.
std::string complete(const std::vector<CommandSyntax>& commands, std::span<const std::string> words);

}  // namespace davit::cli
