#include "net/stream_pool.hpp"

#include "net/dial.hpp"
#include "net/http1_connection.hpp"
#include "net/http2_connection.hpp"
#include "net/io_thread.hpp"
#include "net/request_writer.hpp"
#include "os/cleanup.hpp"

#include <davit/text.hpp>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace davit::net {
namespace {

/// Says which stream of which connection a response arrives on.
struct Placement {
  std::shared_ptr<AsyncConnection> connection;
  StreamId id = 0;
};

/// The reader's end of a stream.
class InboxStream final : public AsyncStream {
 public:
  InboxStream(std::shared_ptr<IoThread> loop, std::shared_ptr<Inbox> inbox, Placement placement)
      : loop_(std::move(loop)), inbox_(std::move(inbox)), placement_(std::move(placement)) {}

  // The connection is moved, so that it is never destroyed on this thread while the loop runs.
  ~InboxStream() override {  // NOLINT(bugprone-exception-escape): it throws only if memory has run out.
    inbox_->stop_notifying();
    loop_->post([placement = std::move(placement_)] { placement.connection->cancel(placement.id); });
  }

  void wait_for_head(const os::CancelScope& scope) { head_ = inbox_->wait_for_head(scope); }

  [[nodiscard]] const Response& head() const override { return head_; }

  std::string_view read(const os::CancelScope& scope) override {
    piece_ = inbox_->take(scope);
    consume(piece_.size());
    return piece_;
  }

  std::string read_all(std::size_t limit, const os::CancelScope& scope) override {
    std::string body;
    while (!read(scope).empty()) {
      body += piece_;
      if (body.size() > limit) throw ResponseReader::body_too_long(limit);
    }
    return body;
  }

  std::optional<std::string> try_read(std::function<void()> on_readable) override {
    std::optional<std::string> bytes = inbox_->try_take(std::move(on_readable));
    if (bytes) consume(bytes->size());
    return bytes;
  }

 private:
  // Small reads are added up, so that the loop is not woken for each.
  void consume(std::size_t count) {
    unreported_ += count;
    if (unreported_ < Inbox::capacity / 8) return;
    loop_->post([placement = placement_, total = std::exchange(unreported_, 0)] {
      placement.connection->consume(placement.id, total);
    });
  }

  const std::shared_ptr<IoThread> loop_;
  const std::shared_ptr<Inbox> inbox_;
  Placement placement_;
  Response head_;
  std::string piece_;
  std::size_t unreported_ = 0;
};

}  // namespace

class StreamPool::Impl {
 public:
  Impl(Url server, ClientOptions options)
      : server_(std::move(server)),
        host_(server_.host_header()),
        options_(std::move(options)),
        expects_http2_(options_.http2.enabled && server_.scheme == "https") {}

  std::unique_ptr<AsyncStream> open(const Request& request, const TlsState& tls,
                                    const os::CancelScope& scope) {
    if (request.method != "GET" || !request.body.empty())
      throw Error(Code::Invalid, "only a GET with no body can be streamed in the background");
    // This also validates the request, whichever protocol is used.
    const std::string as_http1 = serialize(request, host_);
    scope.check();
    std::call_once(started_, [this] { loop_ = std::make_shared<IoThread>("watch I/O"); });

    for (bool is_retry = false;; is_retry = true) {
      auto [stream, is_on_new_connection] = send(request, as_http1, tls, scope);
      try {
        stream->wait_for_head(scope);
        return std::move(stream);
      } catch (const ConnectionLost&) {
        // The server may send GOAWAY or close a connection just as it is used, so retry at once on another.
        if (is_on_new_connection || is_retry) throw;
      }
    }
  }

 private:
  struct Shared {
    std::weak_ptr<Http2Connection> connection;
    std::shared_ptr<const TlsContext> tls;
  };

  struct Sent {
    std::unique_ptr<InboxStream> stream;
    bool is_on_new_connection = false;
  };

  Sent send(const Request& request, std::string_view as_http1, const TlsState& tls,
            const os::CancelScope& scope) {
    if (auto stream = open_on_existing(request, tls)) return {std::move(stream)};
    os::Cleanup turn = wait_for_turn_to_dial(scope);
    if (auto stream = open_on_existing(request, tls)) return {std::move(stream)};

    auto socket = dial(server_, options_, tls.context.get(), scope,
                       options_.http2.enabled ? Protocols::Http2AndHttp1 : Protocols::Http1);
    const bool is_http2 = socket->has_chosen_http2();
    {
      const std::scoped_lock lock(mutex_);
      expects_http2_ = is_http2;
    }
    if (is_http2) return {open_http2(std::move(socket), request, tls, scope), true};
    turn = {};
    return {open_http1(std::move(socket), as_http1, tls, scope), true};
  }

  /// Returns null if no HTTP/2 connection has room. The oldest is tried first, so that spare ones go idle.
  std::unique_ptr<InboxStream> open_on_existing(const Request& request, const TlsState& tls) {
    const auto inbox = std::make_shared<Inbox>();
    Placement placement;
    loop_->call([&] {
      std::erase_if(shared_, [](const Shared& shared) { return shared.connection.expired(); });
      for (const Shared& shared : shared_) {
        if (shared.tls != tls.context) continue;
        const auto connection = shared.connection.lock();
        if (const auto id = connection->open(request, host_, inbox)) {
          placement = {connection, *id};
          return;
        }
      }
    });
    return placement.connection ? std::make_unique<InboxStream>(loop_, inbox, std::move(placement)) : nullptr;
  }

  /// While the server is expected to speak HTTP/2, one caller connects at a time, since the others can then
  /// share its connection.
  os::Cleanup wait_for_turn_to_dial(const os::CancelScope& scope) {
    std::unique_lock lock(mutex_);
    while (!scope.wait(dial_ended_, lock, [this] { return !dialing_ || !expects_http2_; })) scope.check();
    if (!expects_http2_) return {};
    dialing_ = true;
    return os::Cleanup([this] {
      const std::scoped_lock ending(mutex_);
      dialing_ = false;
      dial_ended_.notify_all();
    });
  }

  std::unique_ptr<InboxStream> open_http2(std::unique_ptr<Socket> socket, const Request& request,
                                          const TlsState& tls, const os::CancelScope& scope) {
    auto session =
        connection_step("cannot start HTTP/2 with " + server_.authority(), scope, options_.handshake_timeout,
                        [&](const os::CancelScope& step) { return start_http2(*socket, step); });
    const auto inbox = std::make_shared<Inbox>();
    Placement placement;
    loop_->call([&] {
      const auto connection = std::make_shared<Http2Connection>(loop_->io(), std::move(socket), tls.identity,
                                                                std::move(session), options_.http2);
      const auto id = connection->open(request, host_, inbox);
      if (!id) return;
      connection->start();
      shared_.push_back({connection, tls.context});
      placement = {connection, *id};
    });
    if (!placement.connection) throw ConnectionLost("the server takes no requests on a new connection");
    return std::make_unique<InboxStream>(loop_, inbox, std::move(placement));
  }

  std::unique_ptr<InboxStream> open_http1(std::unique_ptr<Socket> socket, std::string_view request,
                                          const TlsState& tls, const os::CancelScope& scope) {
    socket->write(request, scope);
    auto reader = std::make_unique<ResponseReader>(*socket, true);
    const auto inbox = std::make_shared<Inbox>();
    inbox->set_head(reader->read_head(scope));
    Placement placement;
    loop_->call([&] {
      const auto connection = std::make_shared<Http1Connection>(loop_->io(), std::move(socket), tls.identity,
                                                                std::move(reader), inbox);
      connection->start();
      placement.connection = connection;
    });
    return std::make_unique<InboxStream>(loop_, inbox, std::move(placement));
  }

  const Url server_;
  const std::string host_;
  const ClientOptions options_;

  std::once_flag started_;
  std::shared_ptr<IoThread> loop_;
  /// Only the loop's thread uses this.
  std::vector<Shared> shared_;

  std::mutex mutex_;
  std::condition_variable_any dial_ended_;
  bool dialing_ = false;
  /// This follows the protocol of the latest connection.
  bool expects_http2_;
};

StreamPool::StreamPool(Url server, ClientOptions options)
    : impl_(std::make_unique<Impl>(std::move(server), std::move(options))) {}

StreamPool::~StreamPool() = default;

std::unique_ptr<AsyncStream> StreamPool::open(const Request& request, const TlsState& tls,
                                              const os::CancelScope& scope) {
  return impl_->open(request, tls, scope);
}

}  // namespace davit::net
