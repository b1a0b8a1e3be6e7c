#include "net/client.hpp"

#include "net/dial.hpp"
#include "net/request_writer.hpp"
#include "net/response_reader.hpp"
#include "net/stream_pool.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <mutex>
#include <vector>

namespace davit::net {
namespace {

struct Connection {
  std::unique_ptr<Socket> socket;
  std::shared_ptr<const TlsContext> tls;
  os::Instant idle_since;
};

/// One request and its response, on one connection.
class Exchange final : public Stream {
 public:
  Exchange(Connection connection, const Request& request)
      : connection_(std::move(connection)),
        reader_(*connection_.socket, request.method != "HEAD"),
        safe_(is_safe(request)),
        sent_before_(connection_.socket->bytes_sent()) {}

  void start(std::string_view wire, const os::CancelScope& scope) {
    mapping_to_outcome_unknown([&] {
      try {
        connection_.socket->write(wire, scope);
      } catch (const ConnectionLost&) {
        // A server that rejects a long body responds and closes without reading it, so there may still be a
        // response to read.
        if (!has_sent()) throw;
      }
      head_ = reader_.read_head(scope);
    });
  }

  [[nodiscard]] bool has_response_begun() const { return reader_.has_begun(); }

  [[nodiscard]] const Response& head() const override { return head_; }

  std::string_view read(const os::CancelScope& scope) override {
    piece_.clear();
    mapping_to_outcome_unknown([&] { reader_.read_some(piece_, scope); });
    return piece_;
  }

  std::string read_all(std::size_t limit, const os::CancelScope& scope) override {
    std::string body;
    mapping_to_outcome_unknown([&] { body = reader_.read_all(limit, scope); });
    return body;
  }

  Response take_head() { return std::move(head_); }

  std::optional<Connection> take_usable_connection() {
    if (!reader_.leaves_connection_usable()) return std::nullopt;
    return std::move(connection_);
  }

 private:
  [[nodiscard]] bool has_sent() const { return connection_.socket->bytes_sent() != sent_before_; }

  template <class Step>
  void mapping_to_outcome_unknown(Step step) {
    try {
      step();
    } catch (const Error& error) {
      if (safe_ || !has_sent()) throw;
      throw Error(Code::OutcomeUnknown, concat("it was sent and may have taken effect: ", error.what()));
    }
  }

  Connection connection_;
  ResponseReader reader_;
  const bool safe_;
  const std::uint64_t sent_before_;
  Response head_;
  std::string piece_;
};

}  // namespace

class Client::Impl {
 public:
  Impl(Url server, ClientOptions options)
      : server_(std::move(server)),
        host_(server_.host_header()),
        options_(std::move(options)),
        streams_(server_, options_) {
    if (server_.scheme != "http" && server_.scheme != "https") {
      throw Error(Code::Invalid,
                  concat("the URL's scheme is ", quote(server_.scheme), ", not http or https"));
    }
    set_tls(options_.tls);
  }

  Response send(const Request& request, const os::CancelScope& scope,
                const std::function<void(Stream&)>& read_body) {
    const auto exchange = start(request, scope);
    Response response = exchange->take_head();
    if (read_body && response.status / 100 == 2) {
      read_body(*exchange);
    } else {
      response.body = exchange->read_all(options_.max_body_bytes, scope);
    }
    if (auto connection = exchange->take_usable_connection()) keep(std::move(*connection));
    return response;
  }

  std::unique_ptr<Exchange> start(const Request& request, const os::CancelScope& scope) {
    const std::string wire = serialize(request, host_);
    for (std::optional<Connection> pooled = take_idle();; pooled.reset()) {
      auto exchange = std::make_unique<Exchange>(pooled ? std::move(*pooled) : connect(scope), request);
      if (request.before_send) request.before_send();
      try {
        exchange->start(wire, scope);
        return exchange;
      } catch (const ConnectionLost&) {
        // The server may close an idle connection just as it is reused, so retry on a new one. A write that
        // was sent throws `Code::OutcomeUnknown` instead, and is never retried here.
        if (!pooled || exchange->has_response_begun()) throw;
      }
    }
  }

  std::unique_ptr<AsyncStream> open_async(const Request& request, const os::CancelScope& scope) {
    {
      // A quiet host sends nothing but watches, so these must close the expired connections too.
      const std::scoped_lock lock(mutex_);
      drop_expired();
    }
    return streams_.open(request, current_tls(), scope);
  }

  void set_tls(const TlsOptions& tls) {
    // OpenSSL is left uninitialised for plain HTTP, because it costs megabytes of memory.
    if (server_.scheme != "https" && !(options_.proxy && options_.proxy->scheme == "https")) return;
    auto context = std::make_shared<const TlsContext>(tls);
    const std::scoped_lock lock(mutex_);
    tls_ = std::move(context);
    idle_.clear();
    if (std::exchange(certificates_, tls.certificates) != tls.certificates) {
      std::exchange(identity_, {}).request_stop();
    }
  }

 private:
  TlsState current_tls() {
    const std::scoped_lock lock(mutex_);
    return {tls_, identity_.get_token()};
  }

  Connection connect(const os::CancelScope& scope) {
    Connection connection{.tls = current_tls().context};
    connection.socket = dial(server_, options_, connection.tls.get(), scope);
    return connection;
  }

  /// This needs the lock.
  void drop_expired() {
    const os::Instant now = os::Clock::now();
    std::erase_if(idle_,
                  [&](const Connection& idle) { return now - idle.idle_since >= options_.idle_timeout; });
  }

  /// Takes the most recently used connection, so that the extra ones from a burst expire.
  std::optional<Connection> take_idle() {
    while (true) {
      std::unique_lock lock(mutex_);
      drop_expired();
      if (idle_.empty()) return std::nullopt;
      Connection connection = std::move(idle_.back());
      idle_.pop_back();
      lock.unlock();
      // A write cannot be retried once it has been sent, so check first that the server has not closed the
      // connection.
      if (connection.socket->is_quiet()) return connection;
    }
  }

  void keep(Connection connection) {
    connection.idle_since = os::Clock::now();
    const std::scoped_lock lock(mutex_);
    if (connection.tls == tls_ && idle_.size() < options_.max_idle_connections) {
      idle_.push_back(std::move(connection));
    }
  }

  const Url server_;
  const std::string host_;
  const ClientOptions options_;
  StreamPool streams_;

  std::mutex mutex_;
  std::shared_ptr<const TlsContext> tls_;
  std::string certificates_;
  std::stop_source identity_;
  std::vector<Connection> idle_;
};

Client::Client(Url server, ClientOptions options)
    : impl_(std::make_unique<Impl>(std::move(server), std::move(options))) {}

Client::~Client() = default;

Response Client::send(const Request& request, const os::CancelScope& scope) {
  return impl_->send(request, scope, {});
}

Response Client::send(const Request& request, const os::CancelScope& scope,
                      const std::function<void(Stream&)>& read_body) {
  return impl_->send(request, scope, read_body);
}

std::unique_ptr<Stream> Client::open(const Request& request, const os::CancelScope& scope) {
  return impl_->start(request, scope);
}

std::unique_ptr<AsyncStream> Client::open_async(const Request& request, const os::CancelScope& scope) {
  return impl_->open_async(request, scope);
}

void Client::set_tls(const TlsOptions& tls) {
  impl_->set_tls(tls);
}

}  // namespace davit::net
