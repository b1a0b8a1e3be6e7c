#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"

namespace davit::bridge {
namespace {

davit_code watched_namespaces(davit_call* call, davit_str* json) noexcept {
  return guarded(call, [&] {
    const auto names = call->running().namespaces.names();
    if (!names) throw Error(Code::NotSynced, "the host has not listed Namespaces yet");
    required(json, "the result") = call->return_borrowed(Json::array({names->begin(), names->end()}).dump());
  });
}

}  // namespace

constinit const davit_scope_ext scope_table{sizeof(davit_scope_ext), watched_namespaces};

}  // namespace davit::bridge
