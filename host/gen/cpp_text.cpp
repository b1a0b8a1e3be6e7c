#include "gen/cpp_text.hpp"

#include "os/terminal.hpp"

#include <davit/text.hpp>

#include <cctype>

namespace davit::gen {
namespace {

// These are the keywords, and the macros of the C library and of compilers that look like fields' names.
// Adding a word renames a member in users' code, so it may be added only if it never compiled.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t"
    " class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield"
    " decltype default defined delete do double dynamic_cast else enum explicit export extern false float for"
    " friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq"
    " private protected public register reinterpret_cast requires return short signed sizeof static"
    " static_assert static_cast struct switch template this thread_local throw true try typedef typeid"
    " typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"
    " EOF NULL assert errno i386 linux mips stderr stdin stdout unix ";

constexpr std::size_t line_width = 106;
constexpr std::size_t max_comment_bytes = 600;

bool is_alphanumeric(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte < 0x80 && std::isalnum(byte) != 0;
}

// Compilers warn of the characters that change the direction of text, since they can disguise code.
std::string without_direction_marks(std::string text) {
  for (const std::string_view start : {"\xE2\x80", "\xE2\x81"}) {
    for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos; ++at) {
      const auto last = static_cast<unsigned char>(text[at + 2]);
      const bool is_mark =
          start.ends_with('\x80') ? last >= 0xAA && last <= 0xAE : last >= 0xA6 && last <= 0xA9;
      if (is_mark) text.replace(at, 3, 3, ' ');
    }
  }
  return text;
}

}  // namespace

std::string identifier_for(std::string_view name) {
  std::string identifier;
  for (const char letter : name) {
    if (is_alphanumeric(letter)) {
      identifier += letter;
    } else if (!identifier.empty() && !identifier.ends_with('_')) {
      identifier += '_';
    }
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  if (identifier.empty()) return "unnamed";
  if (std::isdigit(static_cast<unsigned char>(identifier.front())) != 0) return concat("_", identifier);
  return reserved_words.find(concat(" ", identifier, " ")) == std::string_view::npos ? identifier
                                                                                     : identifier + '_';
}

std::string unique_identifier(Identifiers& taken, const std::string& wanted) {
  std::string identifier = wanted;
  for (int number = 2; !taken.insert(identifier).second; ++number)
    identifier = concat(wanted, wanted.ends_with('_') ? "" : "_", number);
  return identifier;
}

std::string capitalised(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name) {
    if (is_alphanumeric(letter))
      result += starts_word ? static_cast<char>(std::toupper(static_cast<unsigned char>(letter))) : letter;
    starts_word = !is_alphanumeric(letter);
  }
  return result;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  std::size_t line_start = 0;
  for (const char letter : text) {
    if (literal.size() - line_start >= line_width - 6) {
      literal += "\"\n      \"";
      line_start = literal.size();
    }
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~') {
      literal += concat("\\", byte >> 6U, (byte >> 3U) & 7U, byte & 7U);
    } else {
      // Two question marks can start a trigraph.
      if (letter == '"' || letter == '\\' || letter == '?') literal += '\\';
      literal += letter;
    }
  }
  return literal + '"';
}

std::string comment(std::string_view text, std::string_view indent) {
  const std::string whole = without_direction_marks(os::printable(std::string(text)));
  const std::string shown =
      whole.size() > max_comment_bytes ? concat(truncate(whole, max_comment_bytes), "...") : whole;
  std::string lines;
  std::string line;
  const auto end_line = [&] {
    // A backslash at the end, or the trigraph for one, would make the next line a part of the comment.
    const bool continues = line.ends_with('\\') || line.ends_with("?\?/");
    if (!line.empty()) lines += concat(indent, "///", line, continues ? "." : "", "\n");
    line.clear();
  };
  for (const std::string_view word : split(shown, ' ')) {
    if (word.empty()) continue;
    if (line.size() + word.size() >= line_width - indent.size()) end_line();
    line += concat(" ", word);
  }
  end_line();
  return lines;
}

}  // namespace davit::gen
