#include "net/http1_connection.hpp"

#include <utility>

namespace davit::net {

Http1Connection::Http1Connection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                                 const std::stop_token& identity, std::unique_ptr<ResponseReader> reader,
                                 std::shared_ptr<Inbox> inbox)
    : AsyncConnection(io, std::move(socket), identity),
      reader_(std::move(reader)),
      inbox_(std::move(inbox)) {}

void Http1Connection::consume(StreamId /*id*/, std::size_t /*count*/) {
  read();
}

void Http1Connection::cancel(StreamId /*id*/) {
  close(Error(Code::Cancelled, "cancelled"));
}

bool Http1Connection::read_block() {
  std::string bytes;
  if (!reader_->try_read_some(bytes)) return false;
  inbox_->append(bytes);
  if (reader_->is_done()) {
    inbox_->end();
    close(ConnectionLost("the response has ended"));
  }
  return true;
}

void Http1Connection::on_close(const Error& reason) {
  inbox_->fail(reason);
  reader_.reset();
}

}  // namespace davit::net
