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
  for (const auto& idle : idle_) idle->notify_one();
}

bool ThreadPool::post(std::function<void()> job, std::string_view group) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() + held_ >= limits_.waiting_jobs) return false;
  auto own = groups_.find(group);
  if (own != groups_.end() && own->second.released >= limits_.threads_per_group) {
    own->second.held.push_back(std::move(job));
    ++held_;
    return true;
  }
  // The thread is started first, so that the job is not left in the queue if starting a thread throws.
  if (busy_ + jobs_.size() >= workers_ && workers_ < limits_.threads) {
    threads_.spawn(name_, [this] { work(); });
    ++workers_;
  }
  if (own == groups_.end()) own = groups_.emplace(group, Group()).first;
  jobs_.push_back({std::move(job), own});
  ++own->second.released;
  if (idle_.empty()) return true;
  const std::shared_ptr<std::condition_variable> idle = std::move(idle_.back());
  idle_.pop_back();
  // A thread that is woken while the lock is held would only block again.
  lock.unlock();
  idle->notify_one();
  return true;
}

std::size_t ThreadPool::thread_count() {
  const std::scoped_lock lock(mutex_);
  return workers_;
}

void ThreadPool::work() {
  const auto woken = std::make_shared<std::condition_variable>();
  std::unique_lock lock(mutex_);
  while (true) {
    for (const Instant idle_until = Clock::now() + limits_.idle_lifetime;
         jobs_.empty() && !ending_ && Clock::now() < idle_until;) {
      idle_.push_back(woken);
      woken->wait_until(lock, idle_until);
      std::erase(idle_, woken);
    }
    if (jobs_.empty()) break;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    ++busy_;
    lock.unlock();
    std::exchange(job.run, nullptr)();
    lock.lock();
    --busy_;
    release_next(job.group);
  }
  --workers_;
}

// Replaces a job that has ended with the next of its group. The calling thread is free, so none is woken.
void ThreadPool::release_next(Groups::iterator group) {
  auto& [released, held] = group->second;
  if (!held.empty()) {
    jobs_.push_back({std::move(held.front()), group});
    held.pop_front();
    --held_;
  } else if (--released == 0) {
    groups_.erase(group);
  }
}

}  // namespace davit::os
