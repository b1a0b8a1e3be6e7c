#include "os/threads.hpp"

#include <pthread.h>

#include <utility>

namespace davit::os {

void name_thread(std::string_view name) {
  ::pthread_setname_np(::pthread_self(), std::string(name.substr(0, 15)).c_str());
}

void ThreadGroup::spawn(std::string name, std::function<void()> body) {
  const std::scoped_lock lock(mutex_);
  std::list<std::thread> one(1);
  one.front() =
      std::thread([this, self = one.begin(), name = std::move(name), body = std::move(body)]() mutable {
        name_thread(name);
        std::exchange(body, nullptr)();

        std::unique_lock leaving(mutex_);
        std::thread previous = std::exchange(finished_, std::move(*self));
        running_.erase(self);
        idle_.notify_all();
        leaving.unlock();
        if (previous.joinable()) previous.join();
      });
  running_.splice(running_.end(), one);
}

bool ThreadGroup::join(const CancelScope& scope) {
  std::unique_lock lock(mutex_);
  if (!scope.wait(idle_, lock, [this] { return running_.empty(); })) return false;
  if (finished_.joinable()) finished_.join();
  return true;
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  job_came_.notify_all();
}

bool ThreadPool::post(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= limits_.waiting_jobs) return false;
  // The thread is started first, so that the job is not left in the queue if starting a thread throws.
  if (busy_ + jobs_.size() >= workers_ && workers_ < limits_.threads) {
    threads_.spawn(name_, [this] { work(); });
    ++workers_;
  }
  jobs_.push_back(std::move(job));
  job_came_.notify_one();
  return true;
}

std::size_t ThreadPool::thread_count() {
  const std::scoped_lock lock(mutex_);
  return workers_;
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    job_came_.wait_for(lock, limits_.idle_lifetime, [this] { return ending_ || !jobs_.empty(); });
    if (jobs_.empty()) break;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    ++busy_;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    --busy_;
  }
  --workers_;
}

}  // namespace davit::os
