#include "config/yaml_input.hpp"

#include <davit/text.hpp>

#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace davit::config {
namespace {

struct Decoded {
  std::string text;
  /// If this is false, the input has an invalid sequence after `text`.
  bool valid = true;
};

Decoded decode(std::string bytes) {
  // RapidJSON looks at four bytes to choose the encoding, and reads one code unit ahead, so the input is
  // padded.
  const std::size_t size = bytes.size();
  bytes.append(8, '\0');
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> in(memory);
  rapidjson::StringBuffer out;
  bool valid = true;
  // The padding completes a last code unit that is cut short, which must not be dropped.
  while (valid && (in.Tell() <= size || in.Peek() != 0))
    valid = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(in, out);
  // RapidJSON accepts a surrogate in UTF-32, although it is not a character.
  const std::string_view text(out.GetString(), out.GetSize());
  const std::size_t length = valid_utf8_length(text);
  return {std::string(text.substr(0, length)), valid && length == text.size()};
}

bool is_forbidden_control(char byte) {
  return static_cast<unsigned char>(byte) < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

// YAML treats a lone CR as a line break, but yaml-cpp does not.
void end_lines_with_lf(std::string& text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

// yaml-cpp accepts a quoted string that is never closed if the last line is blank. Making that line a comment
// lets it report the error.
void end_with_comment(std::string& text) {
  const auto last = text.find_last_not_of(" \t\r");
  if (last != std::string::npos && text[last] == '\n') text.erase(last + 1).push_back('#');
}

}  // namespace

Error invalid(std::string_view source, int line, std::string_view cause) {
  return {Code::Invalid, concat(source, ":", line, ": ", cause)};
}

std::optional<std::string> decode_text(std::string_view bytes) {
  Decoded decoded = decode(std::string(bytes));
  if (!decoded.valid || std::ranges::any_of(decoded.text, is_forbidden_control)) return std::nullopt;
  return std::move(decoded.text);
}

std::string prepare_yaml_input(std::string_view bytes, std::string_view source) {
  auto [text, valid] = decode(std::string(bytes));
  end_lines_with_lf(text);
  const auto line_of = [begin = text.begin()](std::string::iterator at) {
    return 1 + static_cast<int>(std::count(begin, at, '\n'));
  };
  if (!valid) throw invalid(source, line_of(text.end()), "the text is not UTF-8");
  if (const auto control = std::ranges::find_if(text, is_forbidden_control); control != text.end())
    throw invalid(source, line_of(control), "a control character is not allowed");
  end_with_comment(text);
  return std::move(text);
}

std::string invisible_cause(std::string_view text, int line) {
  const std::vector<std::string_view> lines = split(text, '\n');
  for (int number = line; number >= 1; --number) {
    if (std::cmp_greater(number, lines.size())) continue;
    const std::string_view content = lines[static_cast<std::size_t>(number - 1)];
    if (content.find('\t') < content.find_first_not_of(" \t"))
      return concat("; line ", number, " is indented with a tab");
    if (content.find("\u00A0") != std::string_view::npos)
      return concat("; line ", number, " has a non-breaking space");
    if (number < line && !trim(content).empty()) break;
  }
  return {};
}

}  // namespace davit::config
