#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "telemetry/redaction.hpp"

namespace davit::bridge {
namespace {

davit_code redact(davit_call* call, davit_str text, davit_str* result) noexcept {
  return guarded(
      call, [&] { required(result, "the result") = call->return_borrowed(telemetry::redacted(view(text))); });
}

}  // namespace

constinit const davit_redaction_ext redaction_table{sizeof(davit_redaction_ext), redact};

}  // namespace davit::bridge
