#include "cli/completion.hpp"

#include "bridge/catalog.hpp"
#include "embedded.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::cli {
namespace {

using Words = std::vector<std::string>;

Words choices_of(const OptionSyntax& option) {
  const std::string_view type = option.value;
  const auto open = type.find('{');
  if (open == std::string_view::npos) return {};
  const auto choices = split(type.substr(open + 1, type.find('}') - open - 1), ',');
  return {choices.begin(), choices.end()};
}

Words positional_choices(const CommandSyntax& command) {
  Words found;
  for (const OptionSyntax& option : command.options) {
    if (option.names.empty()) found = choices_of(option);
  }
  if (command.name == "plugins") {
    for (const auto& [name, path] : bridge::Catalog({}).all()) found.push_back(name);
  }
  return found;
}

Words candidates(const CommandSyntax& command, std::string_view previous, std::string_view current) {
  Words flags;
  for (const OptionSyntax& option : command.options) {
    if (!option.value.empty() && std::ranges::count(option.names, previous) > 0) return choices_of(option);
    if (!option.names.empty()) flags.push_back(option.names.front());
  }
  const Words positional = current.starts_with('-') ? Words() : positional_choices(command);
  return positional.empty() ? flags : positional;
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "fish") return embedded::davit_fish;
  return shell == "zsh" ? embedded::davit_zsh : embedded::davit_bash;
}

std::string complete(const std::vector<CommandSyntax>& commands, std::span<const std::string> words) {
  Words found;
  for (const CommandSyntax& command : commands) {
    if (words.size() <= 1) {
      found.push_back(command.name);
    } else if (command.name == words.front()) {
      found = candidates(command, words[words.size() - 2], words.back());
    }
  }
  std::string lines;
  for (const std::string& candidate : found) {
    if (words.empty() || candidate.starts_with(words.back())) lines += candidate + '\n';
  }
  return lines;
}

}  // namespace davit::cli
