#include "bridge/call.hpp"
#include "bridge/callbacks.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/pending.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "bridge/url_requests.hpp"
#include "net/client.hpp"

#include <deque>
#include <map>

namespace davit::bridge {
namespace {

struct Get {
  std::string target;
  os::Duration timeout{};
  std::size_t max_body_bytes = 0;
};

struct Outcome {
  std::size_t index = 0;
  davit_code code = DAVIT_OK;
  int status = 0;
  std::string body;
  std::string error;
};

Get read_request(const davit_http_request* raw) {
  const davit_http_request request = read_sized(raw);
  const std::size_t default_limit = std::size_t{view(request.target).starts_with('/') ? 128U : 16U} << 20U;
  return {.target = copy(request.target),
          .timeout = request.timeout_ms > 0 ? to_delay(request.timeout_ms) : std::chrono::seconds(60),
          .max_body_bytes = request.max_body_bytes > 0 ? request.max_body_bytes : default_limit};
}

Outcome from_api_server(Instance& instance, const Get& get, const os::CancelScope& scope) {
  return {.status = 200, .body = instance.client().get_path(get.target, get.max_body_bytes, scope)};
}

Outcome from_url(const Instance& instance, const Get& get, const os::CancelScope& scope) {
  const net::Url url = net::parse_url(get.target);
  const net::Request request{
      .target = concat(url.path.empty() ? "/" : url.path, url.query.empty() ? "" : "?", url.query),
      .headers = {{"Connection", "close"}}};
  net::Response response = read_url(instance, {.url = get.target}, get.max_body_bytes, scope,
                                    [&] { return net::Client(url).open(request, scope); });
  return {.status = response.status, .body = std::move(response.body)};
}

Outcome perform(Instance& instance, const Get& get, const os::CancelScope& outer) {
  const os::CancelScope scope = outer.within(get.timeout);
  try {
    return get.target.starts_with('/') ? from_api_server(instance, get, scope)
                                       : from_url(instance, get, scope);
  } catch (const Error& error) {
    return {
        .code = static_cast<davit_code>(error.code()), .status = error.http_code(), .error = error.what()};
  } catch (const std::exception& error) {
    return {.code = DAVIT_FAILED, .error = error.what()};
  }
}

/// The requests of one `get_all` that are in flight. Destroying this cancels those that have not ended.
class InFlightRequests {
 public:
  explicit InFlightRequests(const davit_call& call)
      : instance_(call.instance), pool_(call.request_pool()), ns_(call.ns), scope_(call.scope) {}

  [[nodiscard]] std::size_t size() const noexcept { return in_flight_.size(); }

  void start(std::size_t index, Get get) {
    const auto work = [this, index, get = std::move(get)](const os::CancelScope& scope) {
      Outcome outcome = perform(instance_, get, scope);
      outcome.index = index;
      const std::scoped_lock lock(mutex_);
      ended_.push_back(std::move(outcome));
      changed_.notify_one();
      return json::ObjectPtr();
    };
    in_flight_.emplace(index, launch(std::make_shared<davit_pending>(work, scope_), pool_, ns_));
  }

  Outcome next() {
    std::unique_lock lock(mutex_);
    scope_.wait(changed_, lock, [this] { return !ended_.empty(); });
    scope_.check();
    Outcome outcome = std::move(ended_.front());
    ended_.pop_front();
    lock.unlock();
    in_flight_.erase(outcome.index);
    return outcome;
  }

 private:
  Instance& instance_;
  os::ThreadPool& pool_;
  const std::string_view ns_;
  const os::CancelScope& scope_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Outcome> ended_;
  std::map<std::size_t, os::Cleanup> in_flight_;
};

davit_code get_all(davit_call* call, const davit_http_request* const* requests, std::size_t count,
                   davit_http_fn on_response, void* context) noexcept {
  davit_code answer = DAVIT_OK;
  const davit_code code = guarded(call, [&] {
    static_cast<void>(call->blocking());
    required(on_response, "the response function");
    // Only as many requests are started as there are threads, so that bodies never pile up and other
    // callbacks can use the pool too.
    InFlightRequests in_flight(*call);
    for (std::size_t started = 0, ended = 0; ended < count && answer == DAVIT_OK; ++ended) {
      for (; started < count && in_flight.size() < Instance::request_threads; ++started) {
        in_flight.start(started, read_request(requests[started]));
      }
      const Outcome outcome = in_flight.next();
      const davit_http_response response{sizeof response, outcome.code,         outcome.index,
                                         outcome.status,  to_abi(outcome.body), to_abi(outcome.error)};
      answer = on_response(context, call, &response);
    }
  });
  return code != DAVIT_OK ? code : answer;
}

}  // namespace

constinit const davit_http_ext http_table{sizeof(davit_http_ext), get_all};

}  // namespace davit::bridge
