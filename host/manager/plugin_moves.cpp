#include "manager/plugin_moves.hpp"

#include "client/named_object.hpp"
#include "crds/crd_requests.hpp"
#include "registration/replaced_conversion.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::manager {
namespace {

// A Pod that a rollout has replaced answers for `admission.shutdownDelay`, and then needs a moment to exit.
constexpr auto time_to_exit = std::chrono::seconds(2);

}  // namespace

PluginMoves::PluginMoves(const config::Config& config, std::string own_namespace, api::Client& client)
    : config_(config), own_namespace_(std::move(own_namespace)), client_(client) {}

void PluginMoves::set_declarations(const HostDeclarations& declared) {
  if (!config_.admission.register_webhooks) return;
  auto earlier = std::exchange(moves_, {});
  for (const bridge::Declarations& plugin : declared.plugins) {
    const config::Plugin& entry = declared.entry_of(plugin);
    if (entry.moving_to.empty() && !entry.moving_in) continue;
    if (moves_.insert(earlier.extract(plugin.fingerprint)).inserted) continue;
    Move move{.plugin = plugin.name, .destination = entry.moving_to};
    for (const auto& webhook : plugin.webhooks) move.webhook_types.insert(webhook.mutating);
    for (const auto& conversion : plugin.conversions) move.crds.push_back(conversion.crd);
    moves_.emplace(plugin.fingerprint, std::move(move));
    if (entry.moving_in) rolled_out_at_ = os::Instant::max();
  }
}

bool PluginMoves::poll(const os::CancelScope& scope) {
  const auto progress = [this] {
    int steps = 0;
    for (const auto& [fingerprint, move] : moves_)
      steps += int{move.has_been_read} + int{move.has_changed_hands};
    return steps;
  };
  const int before = progress();
  try {
    follow_arrivals(scope);
    for (auto& [fingerprint, move] : moves_) {
      if (!move.destination.empty() && !move.has_changed_hands) follow_departure(move, scope);
    }
  } catch (const Error& error) {
    if (!scope.cancelled() && std::exchange(last_error_, error.what()) != error.what())
      log::warning("cannot follow a plugin's move; still trying", {{"error", error.what()}});
  }
  return progress() != before;
}

// The plugins that wait for a rollout change hands together. Otherwise this replica could register only some
// of them, and so remove the webhooks that another replica has just registered for the rest.
void PluginMoves::follow_arrivals(const os::CancelScope& scope) {
  std::vector<Move*> waiting;
  bool another_replica_was_first = false;
  for (auto& [fingerprint, move] : moves_) {
    if (!move.destination.empty() || move.has_changed_hands) continue;
    const bool has_arrived = is_registered_here(move, scope);
    if (!std::exchange(move.has_been_read, true) && has_arrived) {
      move.has_changed_hands = true;
      continue;
    }
    waiting.push_back(&move);
    another_replica_was_first = another_replica_was_first || has_arrived;
  }
  if (waiting.empty()) return;
  if (!another_replica_was_first) {
    rolled_out_at_ = has_rolled_out(scope) ? std::min(rolled_out_at_, os::Clock::now()) : os::Instant::max();
    if (!has_settled(rolled_out_at_)) return;
  }
  for (Move* move : waiting) {
    move->has_changed_hands = true;
    log::info("taking over a plugin's webhooks", {{"plugin", move->plugin}});
  }
}

void PluginMoves::follow_departure(Move& move, const os::CancelScope& scope) const {
  const auto is_registered = [&](bool mutating) {
    return is_registered_by(move.destination, move, mutating, scope);
  };
  move.has_changed_hands =
      std::ranges::all_of(move.webhook_types, is_registered) && !converts_any(move, scope);
  move.has_been_read = true;
  if (!move.has_changed_hands) return;
  move.departed_at = os::Clock::now();
  log::info("a plugin has moved to another host", {{"plugin", move.plugin}, {"host", move.destination}});
}

// Returns whether every API server has had time to learn of new endpoints or of a new registration.
bool PluginMoves::has_settled(os::Instant change) const {
  return change <= os::Clock::now() - config_.admission.shutdown_delay - time_to_exit;
}

// Returns whether a replica of this host has taken the plugin's webhooks over, or there are none to take.
bool PluginMoves::is_registered_here(const Move& move, const os::CancelScope& scope) const {
  const auto is_registered = [&](bool mutating) {
    return is_registered_by(config_.name, move, mutating, scope);
  };
  return (move.webhook_types.empty() && move.crds.empty()) ||
         std::ranges::any_of(move.webhook_types, is_registered) || converts_any(move, scope);
}

bool PluginMoves::is_registered_by(const std::string& host, const Move& move, bool mutating,
                                   const os::CancelScope& scope) const {
  const Json configuration = client::NamedObject::configuration(client_, host, mutating).read(scope);
  return std::ranges::count(split(annotation(configuration, webhook::plugins_annotation), ','), move.plugin) >
         0;
}

bool PluginMoves::converts_any(const Move& move, const os::CancelScope& scope) const {
  return std::ranges::any_of(move.crds, [&](const std::string& name) {
    return annotation(crds::read_crd_briefly(client_, name, scope), registration::converter_annotation) ==
           config_.name;
  });
}

// Returns whether the host's Service leads only to Pods of the present template, and to at least one. A host
// that has no Deployment of its name has nothing to wait for.
bool PluginMoves::has_rolled_out(const os::CancelScope& scope) const {
  const Json deployment =
      client::NamedObject(client_, {"apps", "v1", "Deployment", "deployments"}, own_namespace_, config_.name)
          .read(scope);
  const Json& status = deployment["status"];
  return deployment.is_null() ||
         (status["observedGeneration"] == deployment["metadata"]["generation"] &&
          status["updatedReplicas"] == status["replicas"] && status["availableReplicas"].as_int() > 0);
}

std::optional<webhook::WebhookSet> PluginMoves::without_unregistered(webhook::WebhookSet webhooks) const {
  for (const auto& [fingerprint, move] : moves_) {
    if (!move.has_been_read) return std::nullopt;
    const bool is_ours = move.has_changed_hands == move.destination.empty();
    if (is_ours) continue;
    std::size_t removed = std::erase_if(
        webhooks.webhooks, [&plugin = move.plugin](const auto& webhook) { return webhook.plugin == plugin; });
    for (const std::string& crd : move.crds) removed += std::erase(webhooks.converted_crds, crd);
    if (removed > 0) webhooks.serves_unregistered = true;
  }
  return webhooks;
}

bool PluginMoves::has_left(const std::string& fingerprint) const {
  const auto found = moves_.find(fingerprint);
  return found != moves_.end() && has_settled(found->second.departed_at);
}

}  // namespace davit::manager
