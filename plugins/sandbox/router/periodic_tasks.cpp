#include "sandbox/router/periodic_tasks.hpp"

#include <utility>

namespace sandbox::router {

PeriodicTasks::PeriodicTasks(davit::Setup& setup) {
  const davit::ControllerOptions options{.first_retry = std::chrono::milliseconds(250),
                                         .longest_retry = std::chrono::seconds(5),
                                         .without_leadership = true};
  const davit::Controller controller =
      setup.controller("router-periodic", std::bind_front(&PeriodicTasks::run, this), options).handle();
  setup.on_start([this, controller](davit::Context& ctx) {
    for (const auto& [name, task] : tasks_) ctx.enqueue(controller, {.name = name});
  });
}

void PeriodicTasks::add(std::string name, std::chrono::milliseconds interval, Action action) {
  tasks_.emplace(std::move(name), Task{interval, std::move(action)});
}

davit::Result PeriodicTasks::run(davit::Context& ctx, const davit::Key& key) const {
  const Task& task = tasks_.at(key.name);
  task.action(ctx);
  return davit::requeue_after(task.interval);
}

}  // namespace sandbox::router
