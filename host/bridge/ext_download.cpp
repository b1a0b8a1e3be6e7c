#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "bridge/url_requests.hpp"

struct davit_download {
  std::unique_ptr<davit::net::Stream> stream;
  davit::os::Duration timeout{};
  davit::net::Fields headers;
  std::vector<davit_pair> abi_headers;
};

namespace davit::bridge {
namespace {

davit_code open(davit_call* call, const davit_download_request* raw, davit_download** download,
                davit_download_head* head) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->blocking());
    const davit_download_request request = read_sized(raw);
    required(download, "the download");
    auto opened = std::make_unique<davit_download>();
    opened->timeout = request.timeout_ms > 0 ? to_delay(request.timeout_ms) : std::chrono::seconds(60);
    const net::Download get{.url = copy(request.url),
                            .query = to_fields(request.query, request.query_count),
                            .headers = with_user_agent(to_fields(request.headers, request.header_count)),
                            .ca_certs = copy(request.authorities),
                            .with_system_roots = request.with_system_roots != 0,
                            .max_redirects = request.max_redirects};
    opened->stream =
        open_url(call->instance, get, [&] { return net::open(get, call->scope.within(opened->timeout)); });

    const net::Response& response = opened->stream->head();
    for (const auto& [name, value] : response.headers) opened->headers.emplace_back(lower_case(name), value);
    for (const auto& [name, value] : opened->headers)
      opened->abi_headers.push_back({to_abi(name), to_abi(value)});
    write_sized(head, {.http_status = response.status,
                       .headers = opened->abi_headers.data(),
                       .header_count = opened->abi_headers.size()});
    *download = opened.release();
  });
}

davit_code read(davit_call* call, davit_download* download, davit_str* bytes) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->blocking());
    const davit_download& opened = required(download, "the download");
    davit_str& result = required(bytes, "the result");
    // A read checks the scope only when it has to wait, which it may never do with a fast server.
    call->scope.check();
    result = to_abi(opened.stream->read(call->scope.within(opened.timeout)));
  });
}

void close(davit_download* download) noexcept {
  delete download;
}

}  // namespace

constinit const davit_download_ext download_table{sizeof(davit_download_ext), open, read, close};

}  // namespace davit::bridge
