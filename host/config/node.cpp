// Builds a `Node` tree from yaml-cpp's parser events. yaml-cpp's own tree is not used, because it accepts
// duplicate keys and cycles, and does not expand merge keys.

#include "config/node.hpp"

#include "config/yaml_input.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

namespace davit::config {
namespace {

constexpr std::size_t max_tree_size = std::size_t{32} << 20U;
constexpr std::string_view standard_tag = "tag:yaml.org,2002:";

// yaml-cpp 0.7 turns the escapes \N and \_ into single Latin-1 bytes. This converts those bytes to UTF-8.
std::string repair_escapes(std::string_view text) {
  std::string out;
  for (auto good = valid_utf8_length(text); good < text.size(); good = valid_utf8_length(text)) {
    out.append(text.substr(0, good)).append(1, '\xC2').append(1, text[good]);
    text.remove_prefix(good + 1);
  }
  return out.append(text);
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view source) : source_(source) {}

  std::vector<Node> take() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a token that fits nowhere, such as a stray comma, the parser would report empty documents forever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) fail(mark.line + 1, "unexpected text");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::size_t before = std::exchange(size_, size_ + sizeof(Node));
    finish({.line = mark.line + 1}, anchor, before, 0);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::size_t before = std::exchange(size_, size_ + sizeof(Node) + value.size());
    finish(scalar(mark.line + 1, tag, value), anchor, before, 0);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(mark.line + 1, "an alias refers to a value that contains it");
    const Anchored& target = found->second;
    size_ += target.size;
    check_limits(mark.line + 1, target.height);
    Node copy = target.node;
    copy.line = mark.line + 1;
    add(std::move(copy), target.height);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Node::Kind::Sequence, .line = mark.line + 1}, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Node::Kind::Mapping, .line = mark.line + 1}, tag, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Anchored {
    Node node;
    std::size_t size = 0;
    std::size_t height = 0;
  };

  // A sequence or mapping that is still being parsed.
  struct OpenCollection {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t size_before = 0;
    std::size_t height = 1;
    std::optional<Node> key;
    std::map<std::string, int> key_lines;
    std::vector<Node> merged;
  };

  [[noreturn]] void fail(int line, std::string_view cause) const { throw invalid(source_, line, cause); }

  // An unknown tag is an error. If it were ignored, an unquoted label selector such as !key would be read as
  // the empty selector.
  [[noreturn]] void fail_on_tag(int line) const {
    fail(line, "unknown tag; quote a value that starts with \"!\"");
  }

  void check_limits(int line, std::size_t height) const {
    if (open_.size() + height > max_yaml_depth) {
      fail(line, concat("nested deeper than ", max_yaml_depth, " levels"));
    }
    if (size_ > max_tree_size) fail(line, concat("it expands to more than ", max_tree_size >> 20U, " MiB"));
  }

  [[nodiscard]] Node scalar(int line, std::string_view tag, const std::string& value) const {
    Node node{.kind = Node::Kind::Scalar, .plain = tag == "?", .line = line, .text = repair_escapes(value)};
    if (tag == "?" || tag == "!") return node;
    if (!tag.starts_with(standard_tag)) fail_on_tag(line);
    tag.remove_prefix(standard_tag.size());
    if (tag == "null") return {.line = line};
    if (tag == "binary") {
      const std::vector<unsigned char> bytes = YAML::DecodeBase64(value);
      if (bytes.empty() && !trim(value).empty()) fail(line, "a !!binary value is not base64");
      node.text.assign(bytes.begin(), bytes.end());
    } else if (tag == "bool" || tag == "int" || tag == "float" || tag == "merge") {
      node.plain = true;
    } else if (tag != "str" && tag != "timestamp") {
      fail_on_tag(line);
    }
    return node;
  }

  void open(Node node, std::string_view tag, YAML::anchor_t anchor) {
    if (tag.size() > 1 && !tag.starts_with(standard_tag)) fail_on_tag(node.line);
    const std::size_t before = std::exchange(size_, size_ + sizeof(Node));
    check_limits(node.line, 1);
    open_.push_back({.node = std::move(node), .anchor = anchor, .size_before = before});
  }

  void close() {
    OpenCollection done = std::move(open_.back());
    open_.pop_back();
    // A mapping's own keys take precedence over merged ones, and earlier merge sources over later ones.
    for (Node& source : done.merged) {
      for (Node::Entry& entry : source.entries) {
        if (done.key_lines.emplace(entry.key, entry.line).second)
          done.node.entries.push_back(std::move(entry));
      }
    }
    finish(std::move(done.node), done.anchor, done.size_before, done.height);
  }

  void finish(Node node, YAML::anchor_t anchor, std::size_t size_before, std::size_t height) {
    const std::size_t size = size_ - size_before;
    if (anchor != YAML::NullAnchor) size_ += size;
    check_limits(node.line, height);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {node, size, height};
    add(std::move(node), height);
  }

  void add(Node node, std::size_t height) {
    if (open_.empty()) {
      if (node.kind != Node::Kind::Null) documents_.push_back(std::move(node));
      return;
    }
    OpenCollection& parent = open_.back();
    parent.height = std::max(parent.height, height + 1);
    if (parent.node.kind == Node::Kind::Sequence) {
      parent.node.items.push_back(std::move(node));
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else if (node.kind == Node::Kind::Scalar) {
      parent.key = std::move(node);
    } else {
      fail(node.line, "a key must be a string");
    }
  }

  void add_entry(OpenCollection& parent, Node key, Node value) const {
    // The parser gives a missing value the position of the next token, which may be many lines further on.
    if (value.kind == Node::Kind::Null) value.line = key.line;
    if (key.plain && key.text == "<<") {
      std::vector<Node> sources = std::move(value.items);
      if (value.kind != Node::Kind::Sequence) sources.push_back(std::move(value));
      for (Node& source : sources) {
        if (source.kind != Node::Kind::Mapping) fail(key.line, "<< takes a mapping or a list of mappings");
        parent.merged.push_back(std::move(source));
      }
      return;
    }
    if (const auto [first, added] = parent.key_lines.emplace(key.text, key.line); !added) {
      fail(key.line,
           concat("duplicate key ", quote(truncate(key.text, 64)), ", first on line ", first->second));
    }
    parent.node.entries.push_back({std::move(key.text), key.line, std::move(value)});
  }

  std::string_view source_;
  std::vector<Node> documents_;
  std::vector<OpenCollection> open_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  std::size_t size_ = 0;
  int document_start_ = -1;
};

}  // namespace

const Node::Entry* Node::find(std::string_view key) const noexcept {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

const Node& Node::operator[](std::string_view key) const noexcept {
  static const Node none;
  const Entry* entry = find(key);
  return entry ? entry->value : none;
}

std::vector<Node> parse_yaml(std::string_view text, std::string_view source) {
  if (text.size() > max_yaml_size) {
    throw invalid(source, 1, concat("the text is longer than ", max_yaml_size >> 20U, " MiB"));
  }
  const std::string input = prepare_yaml_input(text, source);
  std::istringstream stream(input);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const int line = std::max(error.mark.line, 0) + 1;
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw invalid(source, line, "a quoted string is never closed");
    // In yaml-cpp's messages, a colon is followed by a piece of the input. That is cut off, since it may be a
    // secret.
    throw invalid(source, line,
                  concat(error.msg.substr(0, error.msg.find(": ")), invisible_cause(input, line)));
  }
  return builder.take();
}

}  // namespace davit::config
