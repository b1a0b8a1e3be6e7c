#include "embedded.hpp"
#include "sandbox/router/router.hpp"

#include <davit/plugin.hpp>

DAVIT_PLUGIN(sandbox::router::Router::declare, .name = "router", .version = ROUTER_VERSION,
             .description = "Forwards HTTP requests to Sandboxes, and resumes the idle ones",
             .config_schema = embedded::settings_yaml)
