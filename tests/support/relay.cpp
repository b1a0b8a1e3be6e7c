#include "support/relay.hpp"

#include "support/admin_client.hpp"

#include <davit/error.hpp>

#include <map>
#include <thread>
#include <utility>

namespace davit::test {
namespace {

constexpr std::chrono::milliseconds poll_interval(5);

api::Request to_request(const Received& received) {
  using enum api::Method;
  const std::map<std::string, api::Method> methods{
      {"GET", Get}, {"POST", Post}, {"PUT", Put}, {"PATCH", Patch}, {"DELETE", Delete}};
  return {.method = methods.at(received.method),
          .path = received.path,
          .query = {received.query.begin(), received.query.end()},
          .body = received.body,
          .content_type = received.header("content-type"),
          .accept = received.header("accept")};
}

}  // namespace

Relay::Relay(ControlPlane& cluster)
    : client_(admin_client(cluster)), server_([this](Exchange& exchange) { pass_on(exchange); }) {}

void Relay::intercept(Match match, Script script) {
  const std::scoped_lock lock(mutex_);
  intercepted_ = std::move(match);
  script_ = std::move(script);
}

void Relay::pass_on(Exchange& exchange) {
  std::unique_lock lock(mutex_);
  const Script script = intercepted_ && intercepted_(exchange.request()) ? script_ : nullptr;
  lock.unlock();
  try {
    if (script) {
      script(exchange);
    } else if (exchange.request().parameter("watch") == "true") {
      stream(exchange, to_request(exchange.request()));
    } else {
      exchange.reply(200, client_.send(to_request(exchange.request()), {}));
    }
  } catch (const Error& error) {
    if (error.code() == Code::Refused) {
      exchange.reply(error.http_code(), error.status().dump());
    } else {
      exchange.cut();
    }
  }
}

// One thread reads from the server while this one writes to the client and notices when it leaves.
void Relay::stream(Exchange& exchange, const api::Request& request) {
  std::stop_source stop;
  const auto upstream = client_.open(request, os::Scope(stop.get_token()));
  std::mutex mutex;
  std::string unsent;
  bool ended = false;
  const std::jthread reader([&] {
    std::string_view bytes;
    do {
      try {
        bytes = upstream->read();
      } catch (const Error&) {
        bytes = {};
      }
      const std::scoped_lock lock(mutex);
      unsent += bytes;
      ended = bytes.empty();
    } while (!bytes.empty());
  });

  exchange.start_chunked();
  while (!exchange.closed(poll_interval)) {
    if (held_) continue;
    const std::scoped_lock lock(mutex);
    if (!unsent.empty()) exchange.send_chunk(std::exchange(unsent, {}));
    if (ended) break;
  }
  stop.request_stop();
}

}  // namespace davit::test
