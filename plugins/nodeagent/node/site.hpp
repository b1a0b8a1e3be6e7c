#pragma once

#include "nodeagent/node/root.hpp"
#include "nodeagent/node/settings.hpp"
#include "nodeagent/node/systemd.hpp"

#include <davit/context.hpp>

#include <optional>
#include <string_view>

namespace nodeagent {

/// The node, as one pass reaches it.
struct Site {
  davit::Context& ctx;
  const Settings& settings;
  const Root& root;
  std::optional<davit::Object> node;
  Systemd systemd{ctx, settings.systemd_address};

  // These log, and record an event if there is a Node and this is no dry run.

  void announce(std::string_view reason, std::string_view message, std::string_view source = {}) {
    ctx.info(message, {{"reason", reason}});
    if (node && !settings.dry_run) ctx.event(*node, reason, message, source);
  }

  void warn(std::string_view reason, std::string_view message, std::string_view source = {}) {
    ctx.warning(message, {{"reason", reason}});
    if (node && !settings.dry_run) ctx.warning_event(*node, reason, message, source);
  }
};

}  // namespace nodeagent
