// The Asio types that the servers share.
#pragma once

#include "os/cancel_scope.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <cstddef>
#include <functional>

namespace davit::net {

namespace asio = boost::asio;
using boost::system::error_code;

// Asio's default executor is type-erased, which costs code and compile time for nothing here.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer = asio::basic_waitable_timer<os::Clock, asio::wait_traits<os::Clock>, Executor>;
// All completion handlers of TLS operations have this one type, so that Asio's templates are instantiated
// only once for each operation.
using Completion = std::function<void(error_code, std::size_t)>;

}  // namespace davit::net
