#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/failure_events.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"
#include "telemetry/redaction.hpp"

namespace davit::bridge {
namespace {

davit_code declare(davit_call* call) noexcept {
  return guarded(call, [&] {
    for (const std::string_view verb : {"create", "patch"})
      call->declaring().rbac.declare({"", "events"}, verb);
  });
}

davit_code record(davit_call* call, const davit_event* raw) noexcept {
  return guarded(call, [&] {
    static_cast<void>(call->running());
    const davit_event event = read_sized(raw);
    // A dry run records nothing, but fails as the real request would if the plugin has not declared Events.
    if (call->dry_run) return call->instance.declarations().rbac.check({"create", "", "events"});
    const json::Object& object = required(from_abi(event.object), "the event's object");
    call->instance.client().record_event(
        {.object = reference_to(object),
         .source = event.source.len == 0 ? call->actor() : copy(event.source),
         .warning = event.warning != 0,
         .reason = copy(event.reason),
         .message = telemetry::redacted(view(event.message))});
    if (event.warning != 0) note_own_warning(*call, object);
  });
}

}  // namespace

constinit const davit_events_ext events_table{sizeof(davit_events_ext), declare, record};

}  // namespace davit::bridge
