#include "nodeagent/upkeep/node_status.hpp"

#include "nodeagent/base/open_file.hpp"
#include "nodeagent/upkeep/health.hpp"

#include <davit/metadata.hpp>

#include <arpa/inet.h>
#include <ifaddrs.h>

namespace nodeagent {
namespace {

constexpr std::size_t flapping_turns = 5;
constexpr std::chrono::minutes flapping_window(10);
constexpr std::string_view kubelet_reason = "kubelet";

/// Returns the fields of the condition Ready that change only with its status.
Json ready_state(const Json& status) {
  const Json& ready = davit::find_condition(status, "Ready");
  return {{"status", ready["status"]}, {"since", ready["lastTransitionTime"]}};
}

/// Returns the IP addresses of the network interfaces, in the canonical form that the kubelet also writes.
std::set<std::string> interface_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) throw errno_error("list", "the network interfaces", errno);
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, ::freeifaddrs);
  std::set<std::string> addresses;
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
    const sockaddr* address = entry->ifa_addr;
    if (!address || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) continue;
    const void* bytes = &reinterpret_cast<const sockaddr_in*>(address)->sin_addr;
    if (address->sa_family == AF_INET6) bytes = &reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr;
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (::inet_ntop(address->sa_family, bytes, text.data(), text.size())) addresses.emplace(text.data());
  }
  return addresses;
}

class NodeStatusCheck {
 public:
  davit::Result operator()(NodeContext& node) {
    const Json& status = (*node.object)["status"];
    if (turns_.is_flapping(status, std::chrono::steady_clock::now())) {
      node.record_warning(kubelet_reason, concat("The Node has turned Ready ", flapping_turns,
                                                 " times within ", flapping_window.count(), " minutes"));
    }
    if (has_ip_address(status["addresses"])) {
      last_addresses_ = status["addresses"];
      loss_ = {};
      return davit::done();
    }
    restore_addresses(node);
    return davit::requeue_after(node.settings.health_period);
  }

 private:
  void restore_addresses(NodeContext& node) {
    if (!std::exchange(loss_.is_reported, true))
      node.record_warning(kubelet_reason, "The Node has neither an InternalIP nor an ExternalIP");
    // The restart is left to the run after the failed write, because that write may have used up its run's
    // time.
    if (loss_.has_failed_write && !loss_.has_restarted && !is_stopped_by_config(node, kubelet_unit)) {
      restart_unhealthy(node, kubelet_unit, kubelet_reason, "the Node's InternalIP could not be restored");
      loss_.has_restarted = true;
    }
    Json status = (*node.object)["status"];
    status.set("addresses",
               restore_internal_ips(status["addresses"], last_addresses_, interface_addresses()));
    if (!has_ip_address(status["addresses"])) return;
    try {
      node.ctx.save_status(*node.object, status);
    } catch (const Error& error) {
      if (!error.is_conflict()) loss_.has_failed_write = true;
      throw;
    }
    loss_ = {};
    node.record_event(kubelet_reason, "Restored the Node's InternalIP");
  }

  ReadyTurns turns_;
  Json last_addresses_;
  /// What has been done since the Node lost its addresses.
  struct {
    bool is_reported = false;
    bool has_failed_write = false;
    bool has_restarted = false;
  } loss_;
};

}  // namespace

bool ReadyTurns::is_flapping(const Json& status, Instant now) {
  const Json state = ready_state(status);
  const std::optional<Json> before = std::exchange(last_, state);
  if (!before || *before == state || state["status"] != "True") return false;
  std::erase_if(turns_, [&](Instant turn) { return now - turn > flapping_window; });
  turns_.push_back(now);
  if (turns_.size() < flapping_turns) return false;
  turns_.clear();
  return true;
}

bool has_ip_address(const Json& addresses) {
  return std::ranges::any_of(addresses.items(), [](const Json& entry) {
    return entry["type"] == "InternalIP" || entry["type"] == "ExternalIP";
  });
}

Json restore_internal_ips(Json addresses, const Json& earlier, const std::set<std::string>& local) {
  for (const Json& entry : earlier.items()) {
    if (entry["type"] == "InternalIP" && local.contains(std::string(entry["address"].as_string())))
      addresses.push(entry);
  }
  return addresses;
}

void declare_node_status_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  setup.allow(davit::kinds::node, "status", {"patch"});
  const auto has_new_status = [](const davit::Object& before, const davit::Object& after) {
    return before["status"]["addresses"] != after["status"]["addresses"] ||
           ready_state(before["status"]) != ready_state(after["status"]);
  };
  declare_job(setup, agent, Job::Health, {.part = "node", .on_node_update = has_new_status},
              NodeStatusCheck());
}

}  // namespace nodeagent
