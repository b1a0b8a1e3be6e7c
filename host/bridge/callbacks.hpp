// Calls from a running host into a plugin. Only the last two throw for what the plugin does.
#pragma once

#include "bridge/declarations.hpp"
#include "cache/store.hpp"
#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"
#include "webhook/conversion.hpp"
#include "webhook/review.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace davit::bridge {

class Instance;

/// A plugin's number of milliseconds, within what a queue accepts.
os::Duration to_delay(std::int64_t milliseconds);

controller::Result reconcile(Instance& instance, davit_controller& controller,
                             const controller::WorkQueue::Item& item, const os::CancelScope& scope);

/// Queues the keys that `trigger` makes of a change.
void wake(Instance& instance, davit_controller& controller, const Trigger& trigger,
          const cache::Change& change);

/// Queues the keys of changes whose mapper had read a cache before it synced.
void retry_mappers(Instance& instance, davit_controller& controller);

std::vector<std::string> index_values(Instance& instance, const davit_index& index,
                                      const json::Object& object);

void collect(Instance& instance, davit_metric& metric);

webhook::Verdict review(Instance& instance, const Declarations::Webhook& webhook,
                        const webhook::Review& request, const os::CancelScope& scope);

std::string convert(Instance& instance, const Declarations::Conversion& conversion,
                    const webhook::Conversion& request, const os::CancelScope& scope);

}  // namespace davit::bridge
