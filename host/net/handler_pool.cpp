#include "net/handler_pool.hpp"

#include <utility>

namespace davit::net {

HandlerPool::HandlerPool(std::size_t max_threads, os::Duration idle_timeout)
    : max_threads_(max_threads), idle_timeout_(idle_timeout) {}

HandlerPool::~HandlerPool() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  work_came_.notify_all();
  thread_ended_.wait(lock, [&] { return threads_.empty(); });
  lock.unlock();
  if (last_ended_.joinable()) last_ended_.join();
}

void HandlerPool::run(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (busy_ + jobs_.size() >= threads_.size() && threads_.size() < max_threads_) {
    // Listed only once it has started, which can fail.
    std::list<std::thread> fresh(1);
    fresh.front() = std::thread(&HandlerPool::work, this, fresh.begin());
    threads_.splice(threads_.end(), fresh);
  }
  jobs_.push_back(std::move(job));
  work_came_.notify_one();
}

std::size_t HandlerPool::thread_count() const {
  const std::scoped_lock lock(mutex_);
  return threads_.size();
}

void HandlerPool::work(std::list<std::thread>::iterator self) {
  std::unique_lock lock(mutex_);
  while (work_came_.wait_for(lock, idle_timeout_, [&] { return stopping_ || !jobs_.empty(); }) &&
         !stopping_) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    ++busy_;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    --busy_;
  }
  std::thread previous = std::exchange(last_ended_, std::move(*self));
  threads_.erase(self);
  thread_ended_.notify_one();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

}  // namespace davit::net
