#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"

namespace davit::bridge {
namespace {

davit_code spawn(davit_call* call, davit_str name, davit_task_fn task, void* context) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->running());
    required(task, "the task");
    Instance& instance = call->instance;
    instance.spawn(copy(name), [&instance, name = copy(name), task, context](const os::CancelScope& scope) {
      davit_call own(instance, "a task", Phase::Working, scope);
      if (invoke(own, [&] { return task(context, &own); }) == DAVIT_OK || scope.cancelled()) return;
      const std::string cause = own.failure();
      own.log(log::Level::Error, "a task failed", {{{"task", name}, {"error", cause}}});
    });
  });
}

}  // namespace

constinit const davit_tasks_ext tasks_table{sizeof(davit_tasks_ext), spawn};

}  // namespace davit::bridge
