// Context's plain HTTP requests.

#include <davit/context.hpp>

#include "boundary.hpp"

#include <exception>

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::tables;
using detail::to_abi;

// An exception from `on_response` may not cross the ABI, so it is stored and thrown again afterwards.
void get_each(davit_call* call, const std::vector<const davit_http_request*>& requests,
              const std::function<void(const davit_http_response&)>& on_response) {
  struct Receiver {
    const std::function<void(const davit_http_response&)>& function;
    std::exception_ptr failure;
  } receiver{on_response, nullptr};
  const auto receive = [](void* context, davit_call*, const davit_http_response* response) -> davit_code {
    auto& self = *static_cast<Receiver*>(context);
    try {
      self.function(*response);
      return DAVIT_OK;
    } catch (...) {
      self.failure = std::current_exception();
      return DAVIT_FAILED;
    }
  };
  const davit_code code =
      tables().http[&davit_http_ext::get_all](call, requests.data(), requests.size(), receive, &receiver);
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  check(call, code);
}

}  // namespace

std::string Context::fetch_path(std::string_view path) {
  const davit_http_request request{sizeof request, to_abi(path)};
  std::string body;
  get_each(call_, {&request}, [&](const davit_http_response& response) {
    const std::string error(from_abi(response.error));
    if (response.code == DAVIT_REFUSED) throw Error(error, {{"code", response.http_status}});
    if (response.code != DAVIT_OK) throw Error(static_cast<Code>(response.code), error);
    body = from_abi(response.body);
  });
  return body;
}

void Context::get_all(const std::vector<HttpRequest>& requests,
                      const std::function<void(const HttpResponse&)>& on_response) {
  std::vector<davit_http_request> converted;
  std::vector<const davit_http_request*> pointers;
  converted.reserve(requests.size());
  pointers.reserve(requests.size());
  for (const HttpRequest& request : requests) {
    pointers.push_back(&converted.emplace_back(davit_http_request{.struct_size = sizeof(davit_http_request),
                                                                  .target = to_abi(request.target),
                                                                  .timeout_ms = request.timeout.count(),
                                                                  .max_body_bytes = request.max_body_bytes}));
  }
  get_each(call_, pointers, [&](const davit_http_response& response) {
    on_response({response.index, response.http_status, from_abi(response.body), from_abi(response.error)});
  });
}

}  // namespace davit
