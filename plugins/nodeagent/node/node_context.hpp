#pragma once

#include "nodeagent/node/root_fs.hpp"
#include "nodeagent/node/settings.hpp"
#include "nodeagent/node/systemd.hpp"

#include <davit/context.hpp>

#include <optional>
#include <string_view>

namespace nodeagent {

/// The node, as one pass reaches it.
struct NodeContext {
  davit::Context& ctx;
  const Settings& settings;
  const RootFs& root;
  std::optional<davit::Object> object;
  Systemd systemd{ctx, settings.systemd_address};

  // These log, and record an event if there is a Node and this is no dry run.

  void record_event(std::string_view reason, std::string_view message, std::string_view source = {}) {
    ctx.info(message, {{"reason", reason}});
    if (object && !settings.dry_run) ctx.event(*object, reason, message, source);
  }

  void record_warning(std::string_view reason, std::string_view message, std::string_view source = {}) {
    ctx.warning(message, {{"reason", reason}});
    if (object && !settings.dry_run) ctx.warning_event(*object, reason, message, source);
  }
};

}  // namespace nodeagent
