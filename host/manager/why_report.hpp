// What /why and `davit why` show.
#pragma once

#include "admin/admin_server.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

namespace davit::bridge {
struct Services;
}

namespace davit::manager {

class PluginManager;

/// Returns an object's recent reconciles, and when the next is due. Throws `Code::NoSuchKind` if no plugin
/// watches the kind.
Json explain(PluginManager& plugins, bridge::Services& services, const admin::ObjectQuery& query,
             const os::CancelScope& scope);

}  // namespace davit::manager
