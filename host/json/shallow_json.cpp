#include "json/shallow_json.hpp"

#include "json_reader.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <rapidjson/error/en.h>

#include <utility>

namespace davit::json {
namespace {

using detail::RawStream;

// RapidJSON is faster in its recursive mode, but the stack only has room for this many levels.
constexpr std::size_t max_recursion = 200;

Error invalid(std::size_t offset, std::string_view reason) {
  return {Code::Invalid, concat("invalid JSON at offset ", offset, ": ", reason)};
}

}  // namespace

// Collects nodes in document order. RapidJSON reports the positions of strings and numbers, and those of the
// other tokens follow from the position of the stream.
class ShallowJson::Collector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Collector> {
 public:
  using Size = rapidjson::SizeType;

  Collector(std::string_view text, std::size_t levels, ShallowJson& document)
      : text_(text), stream_(text), levels_(levels), document_(document), nodes_(document.nodes_) {
    nodes_.clear();
    nodes_.reserve(usual_nodes);
    depths_.reserve(usual_nodes);
    open_.reserve(usual_levels);
  }

  /// Parses the text. Returns false if it is nested deeper than `limit`.
  template <unsigned Flags>
  bool run(std::size_t limit) {
    limit_ = limit;
    is_iterative_ = (Flags & rapidjson::kParseIterativeFlag) != 0;
    const auto result = rapidjson::Reader().Parse < RawStream::flags | Flags > (stream_, *this);
    if (depth_ > limit) return false;
    if (result.IsError()) throw invalid(result.Offset(), rapidjson::GetParseError_En(result.Code()));
    // RapidJSON stops without an error at a NUL, and its iterative mode accepts a second value after a comma.
    if (position() != text_.size() || values_at_top_ != 1)
      throw invalid(position(), "text follows the value");
    link();
    return true;
  }

  [[nodiscard]] std::size_t position() const { return stream_.Tell(); }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Null() { return word("null"); }
  bool Bool(bool value) { return word(value ? "true" : "false"); }
  bool RawNumber(const char* text, Size length, bool /*copy*/) { return scalar({text, length}); }
  bool String(const char* text, Size length, bool /*copy*/) {
    return scalar(detail::with_quotes(text, length));
  }

  bool Key(const char* text, Size length, bool /*copy*/) {
    if (depth_ <= levels_) set_key({text, length});
    return true;
  }

  bool StartObject() { return open(); }
  bool StartArray() { return open(); }
  bool EndObject(Size /*count*/) { return close(); }
  bool EndArray(Size /*count*/) { return close(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  static constexpr std::size_t usual_nodes = 128;
  static constexpr std::size_t usual_levels = 8;

  // The recursive mode reports a bracket after it has taken it from the stream, and the iterative mode
  // before.
  [[nodiscard]] std::size_t bracket_position() const { return is_iterative_ ? position() : position() - 1; }

  bool word(std::string_view spelling) {
    return scalar({text_.data() + position() - spelling.size(), spelling.size()});
  }

  bool scalar(std::string_view token) {
    if (depth_ <= levels_) add(token);
    return true;
  }

  void set_key(std::string_view raw) {
    key_ = raw;
    if (raw.find('\\') == std::string_view::npos) return;
    const Json unescaped = Json::parse(detail::with_quotes(raw.data(), raw.size()));
    key_ = document_.unescaped_keys_.emplace_front(unescaped.as_string());
  }

  void add(std::string_view text) {
    if (depth_ == 0) ++values_at_top_;
    nodes_.push_back({std::exchange(key_, {}), text});
    depths_.push_back(depth_);
  }

  void add_container() {
    open_.push_back(nodes_.size());
    add(text_.substr(bracket_position()));
  }

  bool open() {
    if (depth_ <= levels_) add_container();
    return ++depth_ <= limit_;
  }

  bool close() {
    if (--depth_ <= levels_) {
      nodes_[open_.back()].text.remove_suffix(text_.size() - bracket_position() - 1);
      open_.pop_back();
    }
    return true;
  }

  void link() {
    std::vector<Node*> latest;  // This holds the last node seen at each depth, down to the current one.
    latest.reserve(usual_levels);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const std::size_t depth = depths_[i];
      if (depth < latest.size()) {
        latest[depth]->next = &nodes_[i];
      } else if (depth > 0) {
        latest.back()->first = &nodes_[i];
      }
      latest.resize(depth + 1);
      latest.back() = &nodes_[i];
    }
  }

  const std::string_view text_;
  RawStream stream_;
  const std::size_t levels_;
  ShallowJson& document_;
  std::vector<Node>& nodes_;
  std::vector<std::size_t> depths_;
  std::vector<std::size_t> open_;
  std::string_view key_;
  bool is_iterative_ = false;
  std::size_t limit_ = 0;
  std::size_t depth_ = 0;
  std::size_t values_at_top_ = 0;
};

ShallowJson::ShallowJson(std::string_view text, std::size_t levels) {
  if (const auto good = valid_utf8_length(text); good != text.size()) throw invalid(good, "bad UTF-8");
  if (Collector(text, levels, *this).run<rapidjson::kParseNoFlags>(max_recursion)) return;
  Collector deep(text, levels, *this);
  if (!deep.run<rapidjson::kParseIterativeFlag>(max_depth))
    throw invalid(deep.position(), "nested too deeply");
}

const ShallowJson::Node& ShallowJson::Node::operator[](std::string_view name) const noexcept {
  static const Node absent;
  const Node* found = &absent;
  for (const Node* member = first; member; member = member->next) {
    if (member->key == name) found = member;
  }
  return *found;
}

std::string ShallowJson::Node::as_string() const {
  if (is_null()) return {};
  if (!text.starts_with('"')) throw Error(Code::Invalid, concat(quote(key), " is not a string"));
  if (text.find('\\') == std::string_view::npos) return std::string(text.substr(1, text.size() - 2));
  return std::string(Json::parse(text).as_string());
}

}  // namespace davit::json
