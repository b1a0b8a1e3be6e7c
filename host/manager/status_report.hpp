#pragma once

#include "admin/admin_server.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <string>

namespace davit::bridge {
struct Services;
}

namespace davit::manager {

class PluginManager;

/// The running plugins, controllers, caches and webhooks, as the members of the status of those names.
/// Without `details`, it has no error text and no object's name.
Json describe_running(PluginManager& plugins, bridge::Services& services, bool details);

/// An object's last reconciles, and its next. Throws `Code::NoSuchKind` if no plugin watches the kind.
Json explain(PluginManager& plugins, bridge::Services& services, const admin::ObjectQuery& query,
             const os::CancelScope& scope);

}  // namespace davit::manager
