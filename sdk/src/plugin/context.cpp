// Context's control of work: enqueuing, tasks, plans, deadlines and shutdown.

#include <davit/context.hpp>

#include "boundary.hpp"

#include <poll.h>

#include <algorithm>
#include <limits>

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::tables;
using detail::to_abi;

}  // namespace

void Context::enqueue(Controller controller, const Key& key, std::chrono::milliseconds delay,
                      std::int32_t priority) {
  const davit_key raw = detail::key_to_abi(key);
  check(call_, tables().controller[&davit_controller_ext::enqueue](call_, controller.raw, &raw, delay.count(),
                                                                   priority));
}

void Context::spawn(std::string_view name, std::function<void(Context&)> task) {
  using Task = std::function<void(Context&)>;
  const auto run = [](void* context, davit_call* call) {
    const std::unique_ptr<Task> owned(static_cast<Task*>(context));
    Context own(call);
    return detail::guarded(call, [&] { (*owned)(own); });
  };
  const auto start_task = tables().tasks[&davit_tasks_ext::spawn];
  // Once spawned, the task may free itself at any moment.
  auto* const handed = new Task(std::move(task));
  const davit_code code = start_task(call_, to_abi(name), run, handed);
  if (code != DAVIT_OK) delete handed;
  check(call_, code);
}

bool Context::is_plan() const noexcept {
  const auto ask = tables().plan.find(&davit_plan_ext::is_plan);
  return ask && ask(call_) != 0;
}

void Context::report_effect(std::string_view text) {
  if (const auto report = tables().plan.find(&davit_plan_ext::report_effect))
    check(call_, report(call_, to_abi(text)));
}

Json Context::parse_yaml(std::string_view yaml, std::string_view source) const {
  davit_str json{};
  check(call_, tables().yaml[&davit_yaml_ext::to_json](call_, to_abi(yaml), to_abi(source), &json));
  return Json::parse(from_abi(json));
}

std::chrono::milliseconds Context::remaining() const noexcept {
  return std::chrono::milliseconds(tables().host->remaining_ms(call_));
}

int Context::cancellation_fd() const {
  std::int32_t fd = -1;
  check(call_, tables().host->cancellation_fd(call_, &fd));
  return fd;
}

bool Context::sleep(std::chrono::milliseconds duration) {
  using std::chrono::milliseconds;
  using Clock = std::chrono::steady_clock;
  constexpr milliseconds longest_poll(std::numeric_limits<int>::max());
  pollfd cancellation{.fd = cancellation_fd(), .events = POLLIN};
  for (const auto began = Clock::now(); !cancelled();) {
    const milliseconds slept = std::chrono::floor<milliseconds>(Clock::now() - began);
    if (slept >= duration) return true;
    ::poll(&cancellation, 1,
           static_cast<int>(std::min({duration - slept, remaining(), longest_poll}).count()));
  }
  return false;
}

void Context::request_shutdown(std::string_view reason) {
  check(call_, tables().host->request_shutdown(call_, to_abi(reason)));
}

}  // namespace davit
