#include "listeners/port.hpp"

#include "listeners/connection.hpp"
#include "listeners/message_writer.hpp"
#include "net/acceptor.hpp"
#include "net/x509.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <sys/resource.h>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

namespace davit::listeners {
namespace {

// How long the calls of a handler that is being replaced get to finish.
constexpr auto time_to_finish_calls = std::chrono::seconds(5);

// A forwarded request takes two descriptors and idle backends a few more, and the rest of the host must still
// get some.
std::size_t connections_that_descriptors_allow() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur / 5 * 2;
}

// Returns the connections in a list of their own, since working on one moves it between the port's lists.
std::vector<std::shared_ptr<Connection>> snapshot(const PortState::Connections& connections) {
  return {connections.begin(), connections.end()};
}

}  // namespace

class Port::Impl {
 public:
  Impl(const std::string& name, const config::Listen& address)
      : state_(name),
        acceptor_(state_.io, address.host, address.port, std::bind_front(&Impl::admit, this)),
        thread_([this] { serve(); }) {}

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws here.
  ~Impl() {
    stop_accepting();
    call([this] {
      for (const PortState::Connections* list : {&state_.in_handshake, &state_.idle, &state_.busy}) {
        while (!list->empty()) list->front()->close();
      }
    });
    state_.io.stop();
  }

  [[nodiscard]] std::uint16_t number() const noexcept { return acceptor_.port(); }
  [[nodiscard]] const OpenTags& open_tags() const noexcept { return state_.open_tags; }

  os::Cleanup attach(PortOptions options, Handler handler) {
    // A connection with TLS takes about three times the memory of one without.
    if (!options.cert_dir.empty()) options.max_connections = (options.max_connections + 2) / 3;
    options.max_connections = std::min(options.max_connections, connections_that_descriptors_allow());
    std::shared_ptr<const net::TlsServerContext> tls;
    if (!options.cert_dir.empty()) tls = load_certificate(net::read_key_pair(options.cert_dir));
    cert_dir_ = options.cert_dir;
    const auto calls = std::make_shared<HandlerCalls>(std::move(handler));
    call([&] {
      state_.options = std::move(options);
      state_.handler = calls;
      tls_ = std::move(tls);
      // No connection is accepted before it is known whether it needs TLS.
      if (!std::exchange(has_started_, true)) acceptor_.start();
      for (const auto& connection : snapshot(state_.busy)) connection->resume();
    });
    return os::Cleanup([this, calls] {
      // The handler stays in place during the wait, so that it is told of the end of those requests.
      calls->withdraw(time_to_finish_calls);
      call([this] { state_.handler = nullptr; });
    });
  }

  void refresh_certificate() {
    if (cert_dir_.empty()) return;
    try {
      if (net::KeyPair pair = net::read_key_pair(cert_dir_); pair != served_)
        call([this, tls = load_certificate(std::move(pair))] { tls_ = tls; });
      certificate_error_.clear();
    } catch (const Error& error) {
      if (std::exchange(certificate_error_, error.what()) == error.what()) return;
      log::warning("cannot use the certificate files; still trying",
                   {{"folder", cert_dir_}, {"error", error.what()}});
    }
  }

  void release(Key key) {
    net::asio::post(state_.io, [this, key = std::move(key)] {
      // Asking about one request never ends another, so the pointers stay valid.
      for (Connection* connection : state_.held.release(key)) connection->resume();
    });
  }

  PortStatistics statistics() {
    PortStatistics now;
    call([&] {
      now = state_.statistics;
      now.connections = state_.connection_count();
      now.held = state_.held.size();
    });
    return now;
  }

  void stop_keeping_alive() {
    call([this] { state_.keeps_alive = false; });
  }

  void stop_accepting() {
    call([this] {
      state_.keeps_alive = false;
      state_.is_closing = true;
      acceptor_.close();
      for (const auto& connection : state_.idle) connection->close_if_it_stays_idle();
      for (const auto& connection : snapshot(state_.busy)) connection->resume();
    });
  }

  bool is_busy() {
    bool busy = false;
    call([&] {
      busy = std::cmp_greater(state_.connection_count(),
                              std::ranges::count_if(state_.busy, &Connection::is_tunnel));
    });
    return busy;
  }

 private:
  // Runs `job` on the I/O thread and waits for it, which is short since nothing there blocks.
  void call(const std::function<void()>& job) {
    std::packaged_task<void()> task(job);
    std::future<void> result = task.get_future();
    net::asio::post(state_.io, std::move(task));
    result.get();
  }

  void serve() {
    os::name_thread("listener I/O");
    const auto keep_running = net::asio::make_work_guard(state_.io);
    while (!state_.io.stopped()) {
      try {
        state_.io.run();
      } catch (const std::exception& error) {
        log::error("dropped a request", {{"error", error.what()}});
      }
    }
  }

  std::shared_ptr<const net::TlsServerContext> load_certificate(net::KeyPair pair) {
    auto context = std::make_shared<const net::TlsServerContext>(pair.certificate, pair.key);
    served_ = std::move(pair);
    return context;
  }

  void admit(net::TcpSocket socket, std::string peer) {
    const bool has_room_for_handshake = state_.in_handshake.size() < state_.options.max_handshakes;
    if (!has_room_for_handshake || state_.connection_count() >= state_.options.max_connections) {
      ++state_.statistics.dropped_connections;
      const PortState::Connections& waiting =
          has_room_for_handshake && !state_.idle.empty() ? state_.idle : state_.in_handshake;
      if (waiting.empty()) return refuse(socket);
      waiting.front()->close();
    }
    Connection::open(state_, std::move(socket), std::move(peer), tls_ ? tls_->session() : nullptr);
  }

  // Tells a plain client why its connection is closed, if that needs no waiting.
  void refuse(net::TcpSocket& socket) const {
    if (tls_) return;
    std::string wire;
    append_answer(wire, error_answer(503, "The server has too many connections."), true, false);
    ::send(socket.native_handle(), wire.data(), wire.size(), MSG_NOSIGNAL);
  }

  PortState state_;
  net::Acceptor acceptor_;
  // Only the I/O thread uses these two. The TLS context is null for plain HTTP.
  bool has_started_ = false;
  std::shared_ptr<const net::TlsServerContext> tls_;
  // Only the thread that calls `attach` uses these three.
  std::string cert_dir_;
  net::KeyPair served_;
  std::string certificate_error_;
  std::jthread thread_;
};

Port::Port(const std::string& name, const config::Listen& address)
    : impl_(std::make_unique<Impl>(name, address)) {}

Port::~Port() = default;

std::uint16_t Port::number() const noexcept {
  return impl_->number();
}

os::Cleanup Port::attach(PortOptions options, Handler handler) {
  return impl_->attach(std::move(options), std::move(handler));
}

void Port::refresh_certificate() {
  impl_->refresh_certificate();
}

void Port::release(Key key) {
  impl_->release(std::move(key));
}

const OpenTags& Port::open_tags() const noexcept {
  return impl_->open_tags();
}

PortStatistics Port::statistics() {
  return impl_->statistics();
}

void Port::stop_keeping_alive() {
  impl_->stop_keeping_alive();
}

void Port::stop_accepting() {
  impl_->stop_accepting();
}

bool Port::is_busy() {
  return impl_->is_busy();
}

}  // namespace davit::listeners
