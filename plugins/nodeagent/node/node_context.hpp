#pragma once

#include "nodeagent/node/root_fs.hpp"
#include "nodeagent/node/settings.hpp"
#include "nodeagent/node/systemd.hpp"

#include <davit/context.hpp>
#include <davit/metadata.hpp>

#include <optional>
#include <string_view>

namespace nodeagent {

/// Gives one sync, or one run of a job, access to the node: its file system, its systemd and its Node object.
struct NodeContext {
  davit::Context& ctx;
  const Settings& settings;
  const RootFs& root;
  /// The Node's metadata and, if a job needs them, its conditions and addresses. This is unset if the Node
  /// does not exist yet.
  std::optional<davit::Object> object;
  Systemd systemd{ctx, settings.systemd_address};

  /// Returns whether the sync must leave the node as it is.
  [[nodiscard]] bool is_read_only() const { return settings.dry_run || ctx.is_plan(); }

  /// Returns whether the Node says that the config with this checksum is applied.
  [[nodiscard]] bool has_checksum(std::string_view checksum) const {
    return annotation(json_of(object), annotations::applied_checksum) == checksum;
  }

  // These two functions log the message. They also record it as an Event on the Node, unless there is no Node
  // or this is a dry run.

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
