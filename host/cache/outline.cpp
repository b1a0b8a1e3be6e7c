#include "cache/outline.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <utility>

namespace davit::cache {
namespace {

// Collects nodes in document order. The reader's position is exact only after a scalar or a key, so
// brackets are found by stepping over what separates them from the previous token.
class Collector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Collector> {
 public:
  using Size = rapidjson::SizeType;

  Collector(std::string_view text, std::size_t levels, std::vector<Outline::Node>& nodes)
      : text_(text), levels_(levels), nodes_(nodes), stream_(text.data(), text.size()) {}

  void run() {
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
    const auto result = rapidjson::Reader().Parse<flags>(stream_, *this);
    if (depth_ > Outline::max_depth) throw invalid(result.Offset(), "nested too deeply");
    if (result.IsError()) throw invalid(result.Offset(), rapidjson::GetParseError_En(result.Code()));
    // The reader takes a NUL for the end of the text, and its iterative mode a comma for more of it.
    if (stream_.Tell() != text_.size() || values_at_top_ != 1) throw invalid(end_, "text follows the value");
    link();
  }

  static Error invalid(std::size_t offset, std::string_view reason) {
    return {Code::Invalid, concat("invalid JSON at offset ", offset, ": ", reason)};
  }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Default() {
    const std::size_t start = depth_ <= levels_ ? next_token() : 0;
    end_ = stream_.Tell();
    if (depth_ <= levels_) add(text_.substr(start, end_ - start));
    return true;
  }

  bool Key(const char* key, Size length, bool /*copy*/) {
    end_ = stream_.Tell();
    if (depth_ <= levels_) key_.assign(key, length);
    return true;
  }

  bool StartObject() { return open(); }
  bool StartArray() { return open(); }
  bool EndObject(Size /*count*/) { return close(); }
  bool EndArray(Size /*count*/) { return close(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  [[nodiscard]] std::size_t next_token() const {
    const auto separates = [](char c) {
      return c == ':' || c == ',' || static_cast<unsigned char>(c) <= ' ';
    };
    std::size_t at = end_;
    while (at < text_.size() && separates(text_[at])) ++at;
    return at;
  }

  void add(std::string_view text) {
    if (depth_ == 0) ++values_at_top_;
    nodes_.push_back({std::exchange(key_, {}), text});
    depths_.push_back(depth_);
  }

  bool open() {
    const std::size_t start = next_token();
    end_ = start + 1;
    if (depth_ <= levels_) {
      open_.push_back(nodes_.size());
      add(text_.substr(start));
    }
    return ++depth_ <= Outline::max_depth;
  }

  bool close() {
    end_ = next_token() + 1;
    if (--depth_ <= levels_) {
      nodes_[open_.back()].text.remove_suffix(text_.size() - end_);
      open_.pop_back();
    }
    return true;
  }

  void link() {
    std::vector<Outline::Node*> latest;  // The latest node at each depth, down to the current one.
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
  const std::size_t levels_;
  std::vector<Outline::Node>& nodes_;
  rapidjson::MemoryStream stream_;
  std::vector<std::size_t> depths_;
  std::vector<std::size_t> open_;
  std::string key_;
  std::size_t depth_ = 0;
  std::size_t end_ = 0;
  std::size_t values_at_top_ = 0;
};

}  // namespace

Outline::Outline(std::string_view text, std::size_t levels) {
  if (const auto good = valid_utf8_length(text); good != text.size())
    throw Collector::invalid(good, "bad UTF-8");
  nodes_.reserve(48);
  Collector(text, levels, nodes_).run();
}

const Outline::Node& Outline::Node::operator[](std::string_view name) const noexcept {
  static const Node absent;
  const Node* found = &absent;
  for (const Node* member = first; member; member = member->next) {
    if (member->key == name) found = member;
  }
  return *found;
}

std::string Outline::Node::as_string() const {
  if (is_null()) return {};
  if (!text.starts_with('"')) throw Error(Code::Invalid, concat(quote(key), " is not a string"));
  if (text.find('\\') == std::string_view::npos) return std::string(text.substr(1, text.size() - 2));
  return std::string(Json::parse(text).as_string());
}

}  // namespace davit::cache
