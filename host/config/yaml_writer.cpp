// Converts JSON to YAML. yaml-cpp's emitter is not used, because it drops the quotes from "true" and "3".

#include "config/node.hpp"
#include "config/yaml.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::config {
namespace {

// YAML parsers look only 1024 characters ahead for the colon that follows a key.
constexpr std::size_t longest_implicit_key = 1000;

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// No YAML parser reads a word that starts with a letter or a slash as a number or a date.
bool needs_no_quotes(std::string_view text) {
  const auto harmless = [](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') ||
           std::string_view(" -_./,()").find(c) != std::string_view::npos;
  };
  return !text.empty() && (is_letter(text[0]) || text[0] == '/') && text.back() != ' ' &&
         std::ranges::all_of(text, harmless) && lower_case(text) != "null" && type_scalar(text)->is_string();
}

void write_string(std::string& out, std::string_view text) {
  if (needs_no_quotes(text)) {
    out += text;
  } else {
    out += escape_for_yaml(quote(text));
  }
}

void write_leaf(std::string& out, const Json& value) {
  if (value.is_string()) {
    write_string(out, value.as_string());
    return;
  }
  std::string text = value.dump();
  // YAML 1.1 reads a number that has an exponent but no decimal point as a string.
  if (const auto exponent = text.find('e');
      value.is_number() && exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");
  }
  out += text;
}

// Writes `value`, starting on the current line, which is already `indent` characters long. The output ends
// with a line break.
void write_block(std::string& out, const Json& value, std::size_t indent) {
  const auto start_line = [&] {
    if (out.ends_with('\n')) out.append(indent, ' ');
  };
  if (value.empty()) {
    write_leaf(out, value);
    out += '\n';
  }
  for (const Json& item : value.items()) {
    start_line();
    out += "- ";
    write_block(out, item, indent + 2);
  }
  for (const auto& [key, member] : value.members()) {
    start_line();
    std::string name;
    write_string(name, key);
    out += name.size() > longest_implicit_key ? concat("? ", name, "\n", std::string(indent, ' ')) : name;
    out += member.empty() ? ": " : ":\n";
    write_block(out, member, indent + 2);
  }
}

}  // namespace

std::string write_yaml(const Json& value) {
  std::string out;
  write_block(out, value, 0);
  return out;
}

}  // namespace davit::config
