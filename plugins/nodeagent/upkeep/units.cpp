#include "nodeagent/upkeep/units.hpp"

#include "nodeagent/base/unit_name.hpp"
#include "nodeagent/node/state_directory.hpp"

#include <davit/metadata.hpp>

namespace nodeagent {
namespace {

constexpr std::string_view units_condition_type = "SystemdUnitsReady";
constexpr std::size_t max_condition_message_bytes = 32768;

class UnitCheck {
 public:
  davit::Result operator()(NodeContext& node) {
    read_units(node);
    if (units_) report(node, *units_);
    return davit::requeue_after(node.settings.agent.unit_check_period);
  }

 private:
  /// The config is parsed only when it has changed, because that takes several times its size in memory.
  void read_units(const NodeContext& node) {
    std::string sha256 = node.root.inspect(paths::last_applied, true).sha256;
    if (!sha256.empty() && sha256 == sha256_) return;
    std::optional<Config> config = read_last_applied(node);
    units_ = config ? std::optional(std::move(config->units)) : std::nullopt;
    sha256_ = std::move(sha256);
  }

  static void report(NodeContext& node, const std::map<std::string, Unit>& units) {
    const Settings& settings = node.settings;
    std::map<std::string, UnitVerdict> verdicts;
    for (const auto& [name, unit] : units) {
      if (!is_unit_checked(name, unit, settings.policy.self_unit)) continue;
      verdicts[name] =
          judge_unit(unit, node.systemd.activity_of(name), davit::now(), settings.agent.stuck_threshold);
    }
    const Json condition = units_condition(verdicts, (*node.object)["status"], davit::now());
    // A strategic merge patch merges conditions by their type, so those of the kubelet stay as they are.
    const Json patch{{"status", {{"conditions", Json::array({condition})}}}};
    node.ctx.send(davit::Request::strategic_patch(*node.object, patch).subresource("status"));
  }

  std::string sha256_;
  std::optional<std::map<std::string, Unit>> units_;
};

}  // namespace

bool is_unit_checked(std::string_view name, const Unit& unit, std::string_view self_unit) {
  // The agent starts and stops neither its own unit nor that of gardener-node-agent, whatever the config
  // says.
  if (name == self_unit || name == gardener_agent_unit) return false;
  return !is_template(name) && !is_unit_group(name) && !unit.is_only_named && (unit.runs || !unit.enabled);
}

UnitVerdict judge_unit(const Unit& unit, const UnitActivity& activity, davit::Time now,
                       std::chrono::nanoseconds stuck_threshold) {
  using enum UnitHealth;
  const std::string& state = activity.active_state;
  if (state == "activating" || state == "deactivating") {
    if (activity.sub_state.starts_with("auto-restart")) return {};
    if (now - activity.changed_at < stuck_threshold) return {Progressing, "is " + state};
    return {Unhealthy, concat("has been ", state, " for at least ", davit::format_duration(stuck_threshold))};
  }
  const bool is_active = !state.empty() && state != "inactive" && state != "failed";
  if (!unit.enabled)
    return is_active ? UnitVerdict{Unhealthy, "is active, but the config disables it"} : UnitVerdict{};
  if (state == "failed") return {Unhealthy, "has failed"};
  if (state.empty() || activity.load_state == "not-found") return {Unhealthy, "is not known to systemd"};
  return is_active || activity.runs_on_demand ? UnitVerdict{} : UnitVerdict{Unhealthy, "is inactive"};
}

Json units_condition(const std::map<std::string, UnitVerdict>& verdicts, const Json& status,
                     davit::Time now) {
  UnitHealth worst = UnitHealth::Healthy;
  std::vector<std::string> findings;
  for (const auto& [name, verdict] : verdicts) {
    worst = std::max(worst, verdict.health);
    if (verdict.health != UnitHealth::Healthy) findings.push_back(concat(name, " ", verdict.why));
  }
  // The reasons are in the order of the enumerators.
  constexpr std::array reasons{"AllUnitsHealthy", "ProgressingUnits", "UnhealthyUnits"};
  const std::string_view value = worst == UnitHealth::Unhealthy ? "False" : "True";
  const std::string message =
      findings.empty() ? "All units of the config are healthy" : davit::join(findings, "; ");
  const std::string time = davit::format_time(now);
  const Json& before = davit::find_condition(status, units_condition_type);
  return {{"type", units_condition_type},
          {"status", value},
          {"reason", reasons.at(static_cast<std::size_t>(worst))},
          {"message", davit::truncate(message, max_condition_message_bytes)},
          {"lastHeartbeatTime", time},
          {"lastTransitionTime",
           before["status"] == value ? before["lastTransitionTime"].as_string(time) : time}};
}

void declare_unit_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  setup.allow(davit::kinds::node, "status", {"patch"});
  const auto has_new_checksum = [](const davit::Object& before, const davit::Object& after) {
    return annotation(before.json(), annotations::applied_checksum) !=
           annotation(after.json(), annotations::applied_checksum);
  };
  declare_job(setup, agent, Job::Units, {.on_node_update = has_new_checksum}, UnitCheck());
}

}  // namespace nodeagent
