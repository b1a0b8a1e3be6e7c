// Crossing the C ABI: the host's tables, and turning exceptions into codes and back.
#pragma once

#include <davit/abi.h>
#include <davit/context.hpp>
#include <davit/error.hpp>
#include <davit/kind.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::detail {

struct Tables {
  const davit_host* host = nullptr;
  const davit_admission_ext* admission = nullptr;
  const davit_api_ext* api = nullptr;
  const davit_cache_ext* cache = nullptr;
  const davit_controller_ext* controller = nullptr;
  const davit_download_ext* download = nullptr;
  const davit_events_ext* events = nullptr;
  const davit_http_ext* http = nullptr;
  const davit_metrics_ext* metrics = nullptr;
  const davit_object_ext* object = nullptr;
  const davit_tasks_ext* tasks = nullptr;
  const davit_trace_ext* trace = nullptr;
  const davit_watches_ext* watches = nullptr;
  const davit_yaml_ext* yaml = nullptr;
};

/// Fills `tables()` the first time. There is one host in a process, so they never change.
void bind(const davit_host& host);
const Tables& tables() noexcept;

/// What the host knows as the plugin's `self`.
struct Instance {
  /// Moves `value` to an address that lasts, for use as a callback's context.
  template <class Value>
  Value* keep(Value value) {
    auto owned = std::make_shared<Value>(std::move(value));
    kept.push_back(owned);
    return owned.get();
  }

  std::vector<std::shared_ptr<void>> kept;
  std::vector<std::function<void(Context&)>> on_start;
  std::vector<std::function<void(Context&)>> on_stop;
};

inline davit_str to_abi(std::string_view text) noexcept {
  return {text.data(), text.size()};
}
inline std::string_view from_abi(davit_str text) noexcept {
  return {text.ptr, text.len};
}
davit_kind to_abi(const Kind& kind) noexcept;
davit_key key_to_abi(const Key& key) noexcept;
std::vector<davit_str> all_to_abi(std::span<const std::string_view> texts);

/// The error that a failed host function left on the call.
Error error_of(davit_call* call, davit_code code);

/// Throws the call's error unless `code` is DAVIT_OK.
void check(davit_call* call, davit_code code);

/// Puts the exception being handled on the call, and returns its code.
davit_code report_exception(davit_call* call) noexcept;

/// Runs the body of a callback, which no exception may leave.
template <class Body>
davit_code guarded(davit_call* call, const Body& body) noexcept {
  try {
    body();
    return DAVIT_OK;
  } catch (...) {
    return report_exception(call);
  }
}

}  // namespace davit::detail
