#include "bridge/url_requests.hpp"

#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/plan_observer.hpp"
#include "bridge/services.hpp"
#include "net/response_reader.hpp"

#include <span>
#include <utility>

namespace davit::bridge {
namespace {

/// A response that is already in memory.
class LocalStream final : public net::Stream {
 public:
  explicit LocalStream(net::Response response) : head_(std::move(response)), body_(std::move(head_.body)) {
    head_.body.clear();
  }

  [[nodiscard]] const net::Response& head() const override { return head_; }

  std::string_view read(const os::CancelScope& /*scope*/) override { return std::exchange(unread_, {}); }

  std::string read_all(std::size_t limit, const os::CancelScope& scope) override {
    if (unread_.size() > limit) throw net::ResponseReader::body_too_long(limit);
    return std::string(read(scope));
  }

 private:
  net::Response head_;
  const std::string body_;
  std::string_view unread_ = body_;
};

std::unique_ptr<net::Stream> respond_or_send(const Instance& instance, const net::Download& request,
                                             const std::function<std::unique_ptr<net::Stream>()>& send) {
  PlanObserver* const plan = instance.services().plan;
  auto response = plan ? plan->respond(instance.name(), request) : std::nullopt;
  if (!response) return send();
  return std::make_unique<LocalStream>(std::move(*response));
}

auto noting_failure(const Instance& instance, const net::Download& request, const auto& perform) {
  try {
    return perform();
  } catch (const Error& error) {
    PlanObserver* const plan = instance.services().plan;
    if (plan && error.code() != Code::Cancelled && error.code() != Code::Invalid)
      plan->note_failed_get(instance.name(), request.url, error.what());
    throw;
  }
}

}  // namespace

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

std::unique_ptr<net::Stream> open_url(const Instance& instance, const net::Download& request,
                                      const std::function<std::unique_ptr<net::Stream>()>& send) {
  return noting_failure(instance, request, [&] { return respond_or_send(instance, request, send); });
}

net::Response read_url(const Instance& instance, const net::Download& request, std::size_t max_body_bytes,
                       const os::CancelScope& scope,
                       const std::function<std::unique_ptr<net::Stream>()>& send) {
  return noting_failure(instance, request, [&] {
    const auto stream = respond_or_send(instance, request, send);
    net::Response response = stream->head();
    response.body = stream->read_all(max_body_bytes, scope);
    return response;
  });
}

}  // namespace davit::bridge
