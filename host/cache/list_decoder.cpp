#include "cache/list_decoder.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::cache {
namespace {

bool ends_with_items_key(std::string_view text) {
  text = trim(text);
  return text.ends_with(':') && trim(text.substr(0, text.size() - 1)).ends_with(R"("items")");
}

}  // namespace

void ListDecoder::feed(std::string_view bytes, const std::function<void(std::string_view)>& handle) {
  std::size_t kept = 0;
  const auto keep_until = [&](std::size_t end) {
    keep(bytes.substr(kept, end - kept));
    kept = end;
  };
  for (std::size_t at = 0; (at = skip_string(bytes, at)) < bytes.size(); ++at) {
    const char byte = bytes[at];
    if (byte == '"') {
      in_string_ = true;
    } else if (byte == '{' || byte == '[') {
      if (!in_item_) {
        keep_until(at);
        if (depth_ == 1) in_items_ = byte == '[' && ends_with_items_key(envelope_);
        in_item_ = depth_ == 2 && in_items_ && byte == '{';
      }
      ++depth_;
    } else if ((byte == '}' || byte == ']') && depth_ > 0) {
      --depth_;
      if (depth_ != 2 || !in_item_) continue;
      keep_until(at + 1);
      in_item_ = false;
      keep("0");
      handle(item_);
      item_.clear();
    }
  }
  keep_until(bytes.size());
}

// Returns the index of the first byte from `at` on that is outside a JSON string, or the end.
std::size_t ListDecoder::skip_string(std::string_view bytes, std::size_t at) {
  for (; in_string_ && at < bytes.size(); ++at) {
    if (std::exchange(after_backslash_, false)) continue;
    after_backslash_ = bytes[at] == '\\';
    in_string_ = bytes[at] != '"';
  }
  return at;
}

void ListDecoder::keep(std::string_view bytes) {
  std::string& part = in_item_ ? item_ : envelope_;
  if (part.size() + bytes.size() > max_part_bytes)
    throw Error(Code::Invalid, concat("an item of a list is longer than ", max_part_bytes, " bytes"));
  part += bytes;
}

}  // namespace davit::cache
