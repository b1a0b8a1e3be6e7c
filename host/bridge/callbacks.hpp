// Calls from a running host into a plugin. Only the last two throw for what the plugin does.
#pragma once

#include "admission/conversion.hpp"
#include "admission/review.hpp"
#include "bridge/declarations.hpp"
#include "cache/store.hpp"
#include "os/scope.hpp"
#include "runtime/work_queue.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace davit::bridge {

class Instance;

/// A plugin's number of milliseconds, within what a queue accepts.
os::Duration to_delay(std::int64_t milliseconds);

runtime::Result reconcile(Instance& instance, davit_controller& controller,
                          const runtime::WorkQueue::Item& item, const os::Scope& scope);

/// Queues the keys that `trigger` makes of a change.
void wake(Instance& instance, davit_controller& controller, const Trigger& trigger,
          const cache::Change& change);

/// Queues the keys of changes whose mapper had read a cache before it synced.
void retry_mappers(Instance& instance, davit_controller& controller);

std::vector<std::string> index_values(Instance& instance, const davit_index& index,
                                      const cache::Object& object);

void collect(Instance& instance, davit_metric& metric);

admission::Verdict review(Instance& instance, const Declarations::Webhook& webhook,
                          const admission::Review& request, const os::Scope& scope);

std::string convert(Instance& instance, const Declarations::Conversion& conversion,
                    const admission::Conversion& request, const os::Scope& scope);

}  // namespace davit::bridge
