// What /status and `davit status` show.
#pragma once

#include "bridge/instance.hpp"

#include <davit/json.hpp>

#include <functional>

namespace davit::manager {

class PluginManager;

/// Returns the members `plugins`, `controllers`, `caches`, `crds`, `webhooks`, `deleting` and
/// `deletingCount` of the status. Without `details`, error messages and the names of objects are hidden.
Json describe_running(PluginManager& plugins, bridge::Services& services, bool details);

/// Calls `visit` for each controller of the instance. Its second argument is null if the controller is not
/// running.
void for_each_controller(
    bridge::Instance& instance,
    const std::function<void(davit_controller&, controller::Controller*, bridge::Instance::State)>& visit);

/// Returns one entry of the status's `controllers`. Call it from the visitor of `for_each_controller`.
Json describe_controller(const bridge::Instance& instance, const davit_controller& controller,
                         controller::Controller* queue, bridge::Instance::State state, bool details);

}  // namespace davit::manager
