#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "bridge/url_requests.hpp"
#include "net/basic_authorization.hpp"
#include "net/request_writer.hpp"

namespace davit::bridge {
namespace {

// A server would resolve such a segment, so a user's text could lead the request to another path.
bool is_dot_segment(std::string_view segment) {
  return segment == "." || segment == "..";
}

// A plan sends nothing, so whatever the client would reject is checked here first.
void check_outbound(const net::Download& request, const net::Url& url) {
  if (url.scheme != "http" && url.scheme != "https")
    throw Error(Code::Invalid, "the URL's scheme is not http or https");
  if (std::ranges::any_of(split(url.path, '/'), is_dot_segment))
    throw Error(Code::Invalid, R"(the URL's path has a segment that is "." or "..")");
  for (std::size_t i = 0; i < request.headers.size(); ++i) {
    // The name is not quoted, since it may be a whole header with its value.
    if (!net::is_token(request.headers[i].first))
      throw Error(Code::Invalid, concat("the name of header ", i + 1, " is not valid"));
  }
  static_cast<void>(net::serialize({.method = request.method, .headers = request.headers}, url.host));
  if (request.certificates.empty() != request.key.empty())
    throw Error(Code::Invalid, "a client certificate and its key must be given together");
}

net::Download to_download(const davit_outbound_request& raw, const net::Url& url) {
  net::Download request{.method = raw.method.len > 0 ? view(raw.method) : "GET",
                        .url = copy(raw.url),
                        .headers = with_user_agent(to_fields(raw.headers, raw.header_count)),
                        .body = view(raw.body),
                        .ca_certs = copy(raw.authorities),
                        .certificates = copy(raw.client_certificate),
                        .key = copy(raw.client_key)};
  if ((!url.user.empty() || !url.password.empty()) &&
      net::find_header(request.headers, "Authorization").empty()) {
    request.headers.emplace_back("Authorization", net::basic_authorization(url.user, url.password));
  }
  return request;
}

net::Url parse_outbound_url(std::string_view text) {
  try {
    return net::parse_url(text);
  } catch (const Error& error) {
    throw error.within("cannot send an HTTP request");
  }
}

// Each request has a new connection, so the client never has a reason to send it again.
net::Response exchange(const davit_call& call, const davit_outbound_request& raw,
                       const net::Download& request) {
  const os::CancelScope scope =
      call.scope.within(raw.timeout_ms > 0 ? to_delay(raw.timeout_ms) : std::chrono::seconds(60));
  const std::size_t limit = raw.max_body_bytes > 0 ? raw.max_body_bytes : std::size_t{16} << 20U;
  return read_url(call.instance, request, limit, scope, [&] { return net::open(request, scope); });
}

davit_code send_outbound(davit_call* call, const davit_outbound_request* sized, davit_outbound_fn on_response,
                         void* context) noexcept {
  davit_code answer = DAVIT_OK;
  const davit_code code = guarded(call, [&] {
    static_cast<void>(call->blocking());
    required(on_response, "the response function");
    const davit_outbound_request raw = read_sized(sized);
    const net::Url url = parse_outbound_url(view(raw.url));
    const net::Download request = to_download(raw, url);
    if (!net::is_token(request.method))
      throw Error(Code::Invalid, concat(quote(request.method), " is not an HTTP method"));
    const std::string title = request.title();
    net::Response response;
    try {
      check_outbound(request, url);
      response = exchange(*call, raw, request);
    } catch (const Error& error) {
      throw error.within(title);
    }

    std::vector<davit_pair> headers;
    for (auto& [name, value] : response.headers) {
      name = lower_case(name);
      headers.push_back({to_abi(name), to_abi(value)});
    }
    const davit_outbound_response whole{.struct_size = sizeof whole,
                                        .http_status = response.status,
                                        .headers = headers.data(),
                                        .header_count = headers.size(),
                                        .body = to_abi(response.body),
                                        .request_title = to_abi(title)};
    answer = on_response(context, call, &whole);
  });
  return code != DAVIT_OK ? code : answer;
}

}  // namespace

constinit const davit_outbound_ext outbound_table{sizeof(davit_outbound_ext), send_outbound};

}  // namespace davit::bridge
