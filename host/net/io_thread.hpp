#pragma once

#include "os/threads.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_future.hpp>

#include <string>
#include <thread>
#include <utility>

namespace davit::net {

/// An Asio event loop on a thread of its own. It must not be destroyed on that thread.
class IoThread {
 public:
  explicit IoThread(std::string name)
      : thread_([this, name = std::move(name)] {
          os::name_thread(name);
          const auto keep_running = boost::asio::make_work_guard(io_);
          io_.run();
        }) {}
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  ~IoThread() { io_.stop(); }

  [[nodiscard]] boost::asio::io_context& io() noexcept { return io_; }

  /// Runs `job` on the loop later. It must not block or throw.
  template <class Job>
  void post(Job job) {
    boost::asio::post(io_, std::move(job));
  }

  /// Runs `job` on the loop, and returns its result. The wait is short, since nothing on the loop blocks.
  template <class Job>
  auto call(Job job) {
    return boost::asio::post(io_, boost::asio::use_future(std::move(job))).get();
  }

 private:
  boost::asio::io_context io_{1};
  std::jthread thread_;
};

}  // namespace davit::net
