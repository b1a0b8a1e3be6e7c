#include "net/response_reader.hpp"

#include "net/socket.hpp"

#include <davit/text.hpp>

#include <boost/beast/http/basic_parser.hpp>

#include <algorithm>
#include <limits>

namespace davit::net {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

class ResponseReader::Parser final : public http::basic_parser<false> {
 public:
  explicit Parser(bool expect_body) {
    header_limit(max_head_bytes);
    // Beast's body limit counts all chunks together, and a watch has no total length, so the limit is turned
    // off.
    body_limit(std::numeric_limits<std::uint64_t>::max());
    skip(!expect_body);
  }

  /// Parses the headers or, after them, as much of the body as `bytes` holds. Returns the bytes that are left
  /// over.
  std::string_view feed(std::string_view bytes) {
    const bool is_in_body = is_header_done();
    eager(is_in_body);
    error_code failure;
    const std::size_t parsed = put(boost::asio::buffer(bytes.data(), bytes.size()), failure);
    bytes.remove_prefix(parsed);
    // Beast's own limit starts again with each read, so it does not stop headers that arrive line by line.
    if (!is_in_body) head_bytes_ += parsed;
    if (failure == http::error::header_limit || head_bytes_ > max_head_bytes ||
        bytes.size() > 2 * max_head_bytes) {
      throw head_too_long();
    }
    if (failure && failure != http::error::need_more) {
      throw Error(Code::Failed, concat("the response is not valid HTTP: ", failure.message()));
    }
    return bytes;
  }

  Response head;
  std::string* body = nullptr;

 private:
  void on_response_impl(int status, Text, int, error_code&) override { head.status = status; }
  void on_field_impl(http::field, Text name, Text value, error_code&) override {
    if (body == nullptr) head.headers.emplace_back(name, value);  // Trailers are ignored.
  }
  // Newer versions of Beast pass trailers to this instead. It cannot say `override`, since older ones lack
  // it.
  [[maybe_unused]] void on_trailer_field_impl(http::field, Text, Text, error_code&) {}
  std::size_t on_body_impl(Text bytes, error_code&) override {
    body->append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, error_code& failure) override {
    return on_body_impl(bytes, failure);
  }
  void on_request_impl(http::verb, Text, Text, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  std::size_t head_bytes_ = 0;
};

Error ResponseReader::head_too_long() {
  return {Code::Failed, concat("the response's headers are longer than ", max_head_bytes, " bytes")};
}

Error ResponseReader::body_too_long(std::size_t limit) {
  return {Code::Failed, concat("the response is longer than ", limit, " bytes")};
}

ResponseReader::ResponseReader(Socket& socket, bool expect_body)
    : socket_(socket), expect_body_(expect_body) {}

ResponseReader::~ResponseReader() = default;

Response ResponseReader::read_head(const os::CancelScope& scope) {
  do {
    parser_ = std::make_unique<Parser>(expect_body_);
    while (!parser_->is_header_done()) advance(scope);
  } while (parser_->head.status / 100 == 1 && parser_->head.status != 101);
  return std::move(parser_->head);
}

void ResponseReader::read_some(std::string& out, const os::CancelScope& scope) {
  parser_->body = &out;
  const std::size_t before = out.size();
  while (out.size() == before && !parser_->is_done()) advance(scope);
}

bool ResponseReader::try_read_some(std::string& out) {
  parser_->body = &out;
  if (parser_->is_done() || parse_leftover()) return true;
  Socket::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by the read.
  const std::optional<std::size_t> count = socket_.read_now(block);
  if (count) parse({block.data(), *count});
  return count.has_value();
}

std::string ResponseReader::read_all(std::size_t limit, const os::CancelScope& scope) {
  std::string body;
  const std::uint64_t promised = parser_->is_done() ? 0 : parser_->content_length().value_or(0);
  if (promised <= limit) body.reserve(std::min<std::uint64_t>(promised, max_reserved_bytes));
  while (std::max<std::uint64_t>(promised, body.size()) <= limit) {
    if (parser_->is_done()) return body;
    read_some(body, scope);
  }
  throw body_too_long(limit);
}

bool ResponseReader::is_done() const {
  return parser_->is_done();
}

bool ResponseReader::leaves_connection_usable() const {
  return parser_->is_done() && parser_->keep_alive() && unparsed_.empty();
}

/// Parses the leftover bytes. If they are not enough to make progress, reads more from the socket.
void ResponseReader::advance(const os::CancelScope& scope) {
  if (parse_leftover()) return;
  Socket::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by the read.
  parse({block.data(), socket_.read(block, scope)});
}

/// Returns whether any of the leftover bytes could be parsed.
bool ResponseReader::parse_leftover() {
  if (unparsed_.empty()) return false;
  const std::size_t used = unparsed_.size() - parser_->feed(unparsed_).size();
  unparsed_.erase(0, used);
  return used > 0;
}

/// Takes the result of one read, which is empty if the peer has closed.
void ResponseReader::parse(std::string_view arrived) {
  if (arrived.empty()) {
    if (!parser_->is_header_done() || !parser_->need_eof()) {
      throw ConnectionLost(begun_ ? "the connection was closed in the middle of the response"
                                  : "the connection was closed with no response");
    }
    error_code ignored;
    parser_->put_eof(ignored);
    return;
  }
  begun_ = true;
  unparsed_ += unparsed_.empty() ? parser_->feed(arrived) : arrived;
}

}  // namespace davit::net
