#include "cli/status_check.hpp"

#include "cli/table.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <chrono>

namespace davit::cli {
namespace {

using Problems = std::vector<std::string>;

// A finalizer often has real work to wait for, such as the shutdown of a Pod.
constexpr std::chrono::seconds longest_deletion = std::chrono::minutes(5);

// Returns what a controller waits for, unless that is a normal part of leader election or of a handover.
std::string blocker_of(const Json& controller) {
  if (controller.contains("blockedBy")) return cell_text(controller["blockedBy"]);
  if (controller["standingBy"].as_bool()) return {};
  const Json& awaited = controller["waitsFor"];
  return awaited == "leadership" || awaited == "a new list of its caches" ? "" : cell_text(awaited);
}

// Such a plugin is meant to wait, and its CRDs are left to the holder of its Lease.
bool awaits_own_lease(const Json& plugin, const Json& leases) {
  return std::ranges::any_of(leases.items(), [&](const Json& lease) {
    return lease["plugin"] == plugin && !lease["held"].as_bool();
  });
}

void check_controller(const Json& controller, const Json& leases, Problems& problems) {
  const auto add = [&](const auto&... words) {
    problems.push_back(concat("the controller ", cell_text(controller["name"]), " ", words...));
  };
  const std::string blocker = blocker_of(controller);
  if (!blocker.empty() && !awaits_own_lease(controller["plugin"], leases)) add("waits for ", blocker);
  for (const Json& key : controller["overdue"].items()) add("hangs on ", cell_text(key));
  for (const Json& key : controller["heldBack"].items()) add("has quarantined ", cell_text(key));
  for (const Json& loop : controller["loops"].items()) add("loops on ", cell_text(loop["key"]));
  for (const Json& failure : controller["failing"].items()) {
    if (failure["keepsFailing"].as_bool()) add("keeps failing on ", cell_text(failure["key"]));
  }
}

}  // namespace

Problems problems_in(const Json& status) {
  Problems problems;
  const auto add = [&](const auto&... words) { problems.push_back(concat(words...)); };
  if (!status["config"]["ok"].as_bool()) add("the last reload of the config failed");
  for (const Json& plugin : status["plugins"].items()) {
    if (plugin["state"] != "running")
      add("the plugin ", cell_text(plugin["name"]), " is ", cell_text(plugin["state"]));
  }
  for (const Json& lease : status["leases"].items()) {
    if (lease.contains("problem"))
      add("the plugin ", cell_text(lease["plugin"]), " cannot use its Lease: ", cell_text(lease["problem"]));
  }
  for (const Json& controller : status["controllers"].items())
    check_controller(controller, status["leases"], problems);
  for (const Json& object : status["deleting"].items()) {
    if (object["seconds"].as_int() >= longest_deletion.count())
      add("the ", cell_text(object["kind"]), " ", cell_text(object["key"]), " is stuck in deletion");
  }
  return problems;
}

}  // namespace davit::cli
