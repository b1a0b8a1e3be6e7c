// The connections of the fault sweep's proxy. The testing library decides what happens to each request.

#include "client.h"

#include "api/client.hpp"
#include "api/kubeconfig.hpp"
#include "net/listener.hpp"
#include "net/request_reader.hpp"
#include "net/server_response.hpp"
#include "os/threads.hpp"
#include "reply.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <memory>
#include <stop_token>
#include <thread>

namespace api = davit::api;
namespace net = davit::net;
namespace os = davit::os;
using davit::test::reply_of;
using davit::test::view;

struct davit_test_exchange {
  [[nodiscard]] api::Request upstream_request() const {
    return {.method = davit::test::method_named(request.method),
            .path = request.path,
            .query = request.query,
            .body = request.body,
            .content_type = std::string(net::find_header(request.headers, "Content-Type")),
            .accept = std::string(net::find_header(request.headers, "Accept"))};
  }

  [[nodiscard]] bool send(std::string_view bytes) const {
    return std::cmp_equal(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
  }

  api::Client& client;
  const int socket;
  /// Requesting a stop closes the connection.
  std::stop_source connection;
  const net::ServerRequest request;
  std::unique_ptr<api::Stream> watch;
  bool answered = false;
};

struct davit_test_proxy {
 public:
  davit_test_proxy(api::Cluster cluster, davit_test_serve_fn serve, void* context)
      : client_(std::move(cluster), {.max_writes_in_flight = 0}),
        serve_(serve),
        context_(context),
        acceptor_([this](const std::stop_token& stop) { accept(stop); }) {}

  [[nodiscard]] std::string url() const { return davit::concat("http://127.0.0.1:", listener_.port()); }

 private:
  void accept(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { ::shutdown(listener_.descriptor(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      pollfd arrival{.fd = listener_.descriptor(), .events = POLLIN};
      ::poll(&arrival, 1, -1);
      const auto socket = std::make_shared<davit::Descriptor>(listener_.accept().socket);
      if (*socket) connections_.spawn("proxy", [this, socket, stop] { converse(socket->get(), stop); });
    }
  }

  void converse(int socket, const std::stop_token& stop) {
    ::fcntl(socket, F_SETFL, 0);
    std::stop_source connection;
    const std::stop_callback shut(connection.get_token(), [socket] { ::shutdown(socket, SHUT_RDWR); });
    const std::stop_callback forward_stop(stop, [&] { connection.request_stop(); });
    while (auto request = net::read_request(socket)) {
      davit_test_exchange exchange{client_, socket, connection, std::move(*request)};
      const net::ServerRequest& asked = exchange.request;
      serve_(context_, &exchange, {asked.method.data(), asked.method.size()},
             {asked.path.data(), asked.path.size()}, asked.parameter("watch") != nullptr);
      if (!exchange.answered) return;
    }
  }

  api::Client client_;
  const davit_test_serve_fn serve_;
  void* const context_;
  const net::Listener listener_{"127.0.0.1", 0};
  os::ThreadGroup connections_;
  std::jthread acceptor_;
};

davit_test_reply davit_test_start_proxy(davit_str kubeconfig, davit_str user, davit_test_serve_fn serve,
                                        void* context, davit_test_proxy** proxy) {
  return reply_of([&] {
    api::Cluster cluster = api::load_cluster({.kubeconfig = std::string(view(kubeconfig))});
    cluster.impersonation.user = view(user);
    *proxy = new davit_test_proxy(std::move(cluster), serve, context);
    return (*proxy)->url();
  });
}

void davit_test_stop_proxy(davit_test_proxy* proxy) {
  delete proxy;
}

davit_test_reply davit_test_forward(davit_test_exchange* exchange) {
  return reply_of([&] {
    return exchange->client.send(exchange->upstream_request(),
                                 os::CancelScope(exchange->connection.get_token()));
  });
}

void davit_test_answer(davit_test_exchange* exchange, int32_t status, davit_str content_type,
                       davit_str body) {
  exchange->answered = exchange->send(
      net::serialize({status, std::string(view(body)), std::string(view(content_type))}, true, true));
}

davit_test_reply davit_test_open_watch(davit_test_exchange* exchange) {
  return reply_of([&] {
    exchange->watch = exchange->client.open(exchange->upstream_request(),
                                            os::CancelScope(exchange->connection.get_token()));
    return std::string();
  });
}

void davit_test_relay_watch(davit_test_exchange* exchange, void (*before_bytes)(void*), void* context) {
  // The response has no Content-Length, so its body ends when the connection closes.
  bool open =
      exchange->send("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n");
  try {
    while (open) {
      const std::string_view bytes = exchange->watch->read();
      if (bytes.empty()) return;
      before_bytes(context);
      open = exchange->send(bytes);
    }
  } catch (const davit::Error&) {
    davit_test_cut(exchange);
  }
}

void davit_test_cut(davit_test_exchange* exchange) {
  exchange->connection.request_stop();
}
