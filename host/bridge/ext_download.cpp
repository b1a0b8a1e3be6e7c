#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/plan_observer.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "net/download.hpp"

struct davit_download {
  std::unique_ptr<davit::net::Stream> stream;
  davit::os::Duration timeout{};
  davit::net::Fields headers;
  std::vector<davit_pair> abi_headers;
};

namespace davit::bridge {
namespace {

net::Fields to_fields(const davit_pair* pairs, std::size_t count) {
  net::Fields fields;
  for (const davit_pair& pair : std::span(pairs, count))
    fields.emplace_back(view(pair.key), view(pair.value));
  return fields;
}

// Some registries and web application firewalls refuse a request that has no User-Agent.
net::Fields with_user_agent(net::Fields headers) {
  if (net::find_header(headers, "User-Agent").empty())
    headers.emplace_back("User-Agent", "davit/" DAVIT_VERSION);
  return headers;
}

davit_code open(davit_call* call, const davit_download_request* raw, davit_download** download,
                davit_download_head* head) noexcept {
  return guarded(call, [&] {
    const Services& services = call->blocking();
    const davit_download_request request = read_sized(raw);
    required(download, "the download");
    auto opened = std::make_unique<davit_download>();
    opened->timeout = request.timeout_ms > 0 ? to_delay(request.timeout_ms) : std::chrono::seconds(60);
    opened->stream = observe_get(services.plan, call->instance.name(), view(request.url), [&] {
      return net::open({.url = copy(request.url),
                        .query = to_fields(request.query, request.query_count),
                        .headers = with_user_agent(to_fields(request.headers, request.header_count)),
                        .ca_certs = copy(request.authorities),
                        .with_system_roots = request.with_system_roots != 0,
                        .max_redirects = request.max_redirects},
                       call->scope.within(opened->timeout));
    });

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
