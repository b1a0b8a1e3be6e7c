#pragma once

#include "bridge/declarations.hpp"
#include "bridge/library.hpp"
#include "os/registration.hpp"
#include "os/scope.hpp"
#include "os/threads.hpp"

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

namespace davit::config {
struct Plugin;
}

namespace davit::bridge {

struct Services;

/// One configured plugin, which owns all that the plugin registers. Its life is: construct (setup),
/// `start`, `cancel`, `drain`, `stop`, destroy. Each step takes any earlier ending step that was skipped.
class Instance {
 public:
  /// For requests that run beside the callback that started them.
  static constexpr std::size_t request_threads = 32;

  /// Runs the plugin's setup, which needs no cluster. Throws `Code::Invalid` if that fails.
  Instance(Library library, const config::Plugin& config);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Library& library() const noexcept { return library_; }
  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }
  [[nodiscard]] bool needs_leadership() const;

  /// Opens its caches and starts its controllers. `scope` bounds the plugin's own start, whose failure
  /// is thrown.
  void start(Services& services, const os::Scope& scope);
  /// Takes no more keys, and cancels its reconciles and tasks.
  void cancel();
  /// Waits for them.
  void drain();
  /// Runs the plugin's stop, and lets go of its webhooks, caches and metrics.
  void stop(const os::Scope& scope);

  // For the ABI's tables.
  [[nodiscard]] Declarations& declarations() noexcept { return declarations_; }
  [[nodiscard]] Services& services() const noexcept { return *services_; }
  [[nodiscard]] os::ThreadPool& request_pool() noexcept { return request_pool_; }
  /// Throws `Code::Cancelled` once the instance is stopping.
  void spawn(std::string name, std::function<void(const os::Scope&)> task);

 private:
  void open();
  std::vector<cache::Informer::Handler> handlers_of(const davit_cache* cache, const davit_cache_group* group);
  void connect();
  void serve_webhooks();

  const std::string name_;
  const Library library_;
  Declarations declarations_;
  void* self_ = nullptr;

  Services* services_ = nullptr;
  bool started_ = false;
  std::vector<os::Registration> registrations_;
  std::stop_source stop_;
  std::mutex starting_;  // Holds back tasks until the plugin's start has returned.
  std::mutex spawning_;
  os::ThreadGroup tasks_;
  os::ThreadPool request_pool_;
};

}  // namespace davit::bridge
