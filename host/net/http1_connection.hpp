#pragma once

#include "net/async_connection.hpp"
#include "net/inbox.hpp"
#include "net/response_reader.hpp"

#include <memory>

namespace davit::net {

/// Receives the body of one HTTP/1.1 response. While the inbox is full the socket is not read, so that TCP
/// makes the server wait.
class Http1Connection final : public AsyncConnection {
 public:
  /// `reader` has read the response's headers from `socket`.
  Http1Connection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                  const std::stop_token& identity, std::unique_ptr<ResponseReader> reader,
                  std::shared_ptr<Inbox> inbox);

  void start() { read(); }
  void consume(StreamId id, std::size_t count) override;
  void cancel(StreamId id) override;

 private:
  bool read_block() override;
  [[nodiscard]] bool wants_input() const override { return !inbox_->is_full(); }
  void on_close(const Error& reason) override;

  std::unique_ptr<ResponseReader> reader_;
  const std::shared_ptr<Inbox> inbox_;
};

}  // namespace davit::net
