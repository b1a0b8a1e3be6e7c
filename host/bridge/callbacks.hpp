// The calls from a running host into a plugin. Only `review` and `convert` throw if the plugin fails.
#pragma once

#include "bridge/handles.hpp"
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

/// Converts a plugin's milliseconds to a delay, clamped to what a work queue accepts.
os::Duration to_delay(std::int64_t milliseconds);

controller::Result reconcile(Instance& instance, davit_controller& controller,
                             const controller::WorkQueue::Item& item, const os::CancelScope& scope);

/// Enqueues the keys that `trigger` maps a change to.
void enqueue_for_change(Instance& instance, davit_controller& controller, const Trigger& trigger,
                        const cache::Change& change);

/// Maps again the changes whose mapper had read an unsynced cache, and enqueues their keys.
void retry_mappers(Instance& instance, davit_controller& controller);

std::vector<std::string> index_values(Instance& instance, const davit_index& index,
                                      const json::Object& object);

void collect(Instance& instance, davit_metric& metric);

webhook::Verdict review(Instance& instance, const Handles::Webhook& webhook, const webhook::Review& request,
                        const os::CancelScope& scope);

std::string convert(Instance& instance, const Handles::Conversion& conversion,
                    const webhook::Conversion& request, const os::CancelScope& scope);

}  // namespace davit::bridge
