#include "api/response.hpp"

#include <davit/json.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace davit::api {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view reason_for(Method method, int code) {
  if (code == 409) return method == Method::Post ? "AlreadyExists" : "Conflict";
  constexpr std::array<std::pair<int, std::string_view>, 13> reasons{{
      {400, "BadRequest"},
      {401, "Unauthorized"},
      {403, "Forbidden"},
      {404, "NotFound"},
      {405, "MethodNotAllowed"},
      {406, "NotAcceptable"},
      {410, "Gone"},
      {413, "RequestEntityTooLarge"},
      {415, "UnsupportedMediaType"},
      {422, "Invalid"},
      {429, "TooManyRequests"},
      {503, "ServiceUnavailable"},
      {504, "Timeout"},
  }};
  for (const auto& [known, reason] : reasons) {
    if (known == code) return reason;
  }
  return code >= 500 ? "InternalError" : "";
}

std::optional<Json> parse_status(std::string_view body) {
  try {
    Json status = Json::parse(body);
    if (status["kind"] == "Status") return status;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string describe(const net::Response& response) {
  std::string message(
      trim(concat("the server answered ", response.status, " ", net::status_text(response.status))));
  // A plain-text body often gives the cause, so it is quoted. An HTML page is left out.
  const std::string_view body = trim(response.body);
  if (!body.empty() && net::find_header(response.headers, "Content-Type").starts_with("text/plain")) {
    message += concat(": ", quote(truncate(body, 256)));
  }
  return message;
}

/// Removes a quoted string from the front of `text`, and returns its content.
std::optional<std::string> take_quoted(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string content;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      text.remove_prefix(i + 1);
      return content;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    content += text[i];
  }
  return std::nullopt;
}

// If the result of a patch cannot be decoded, the API server quotes the whole patched object, which may be a
// Secret.
void drop_patched_object(Json& status) {
  constexpr std::string_view prefix = "Invalid value: ";
  if (status["details"]["causes"].items().empty()) return;
  for (Json& cause : status.edit("details").edit("causes").edit_items()) {
    const std::string whole(cause["message"].as_string());
    if (cause["field"] != "patch" || !whole.starts_with(prefix)) continue;
    std::string_view rest = std::string_view(whole).substr(prefix.size());
    if (!take_quoted(rest)) continue;
    const std::string shorter = concat("Invalid value", rest);
    cause.set("message", shorter);
    std::string message(status["message"].as_string());
    if (const std::size_t at = message.find(whole); at != npos)
      status.set("message", message.replace(at, whole.size(), shorter));
  }
}

}  // namespace

Error error_from_response(Method method, const net::Response& response) {
  const std::optional<Json> given = parse_status(response.body);
  Json status = given.value_or(Json{{"kind", "Status"}, {"apiVersion", "v1"}, {"status", "Failure"}});
  if (!given) status.edit("details").edit("causes").push({{"reason", not_a_status}});
  if (status["code"].as_int() == 0) status.set("code", response.status);
  // Only the API server can say whether an object exists or has changed.
  const bool may_guess = given || (response.status != 404 && response.status != 409);
  if (may_guess && status["reason"].as_string().empty())
    status.set("reason", reason_for(method, response.status));
  drop_patched_object(status);
  if (status["message"].as_string().empty()) status.set("message", describe(response));
  const std::string message(status["message"].as_string());
  return {message, std::move(status)};
}

Error status_error(int http_code, std::string_view reason, const std::string& message) {
  return {message,
          {{"apiVersion", "v1"},
           {"kind", "Status"},
           {"status", "Failure"},
           {"code", http_code},
           {"reason", reason},
           {"message", message}}};
}

bool is_throttled(const net::Response& response) {
  return response.status == 429 && !parse_status(response.body);
}

std::optional<os::Duration> retry_wait(const net::Response& response, const Error& error,
                                       os::Duration when_unstated) {
  if (response.status != 429 && response.status < 500) return std::nullopt;
  // This 504 comes with a Retry-After, but only a request for another resourceVersion is sure to succeed. Old
  // API servers give no cause, so the message is checked too.
  if (error.has_cause("ResourceVersionTooLarge") ||
      std::string_view(error.what()).find("Too large resource version") != npos) {
    return std::nullopt;
  }
  const std::string_view header = net::find_header(response.headers, "Retry-After");
  std::uint32_t seconds = 0;
  const auto [end, failure] = std::from_chars(header.begin(), header.end(), seconds);
  if (failure == std::errc() && end == header.end()) return std::chrono::seconds(seconds);
  if (response.status == 429) return when_unstated;
  return std::nullopt;
}

bool is_field_warning(std::string_view warning) {
  constexpr std::string_view about_patch = "json patch ";
  if (warning.starts_with(about_patch)) warning.remove_prefix(about_patch.size());
  return warning.starts_with("unknown field \"") || warning.starts_with("duplicate field \"");
}

std::vector<std::string> parse_warnings(std::string_view header) {
  // Entries are separated by commas. Each has a code, an agent, a quoted message and perhaps a quoted date.
  std::vector<std::string> texts;
  for (std::size_t opening = 0; (opening = header.find('"')) != npos;) {
    const bool wanted = trim(header).starts_with("299 ");
    header.remove_prefix(opening);
    auto text = take_quoted(header);
    if (!text) break;
    if (wanted && !text->empty()) texts.push_back(std::move(*text));
    header = trim(header);
    take_quoted(header);
    header = trim(header);
    if (!header.starts_with(',')) break;
    header.remove_prefix(1);
  }
  return texts;
}

}  // namespace davit::api
