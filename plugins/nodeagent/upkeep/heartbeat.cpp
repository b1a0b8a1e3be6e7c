#include "nodeagent/upkeep/heartbeat.hpp"

#include "nodeagent/base/lease.hpp"

#include <davit/metadata.hpp>
#include <davit/owner_references.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

constexpr auto heartbeat_period = 10s;
constexpr auto heartbeat_lease_duration = 40s;

std::string heartbeat_name(const Json& node) {
  return concat("gardener-node-agent-", davit::name_of(node));
}

class Heartbeat {
 public:
  davit::Result operator()(NodeContext& node) {
    const std::optional<davit::Object> lease =
        node.ctx.fetch(lease_kind, {std::string(secret_namespace), heartbeat_name(node.object->json())});
    if (lease) {
      update(node, *lease);
    } else {
      node.ctx.create(renew_heartbeat({}, node.object->json(), davit::now(), true));
    }
    return davit::requeue_after(heartbeat_period);
  }

 private:
  void update(NodeContext& node, const davit::Object& lease) {
    const auto renewed = [&] {
      return renew_heartbeat(lease.json(), node.object->json(), davit::now(),
                             lease.uid() != fixed_owner_uid_);
    };
    const Json wanted = renewed();
    try {
      node.ctx.send(davit::Request::update(wanted));
    } catch (const Error& error) {
      // Under OwnerReferencesPermissionEnforcement, only a user who may delete a Lease may change its owner.
      if (error.http_code() != 403 || wanted["metadata"] == lease["metadata"]) throw;
      fixed_owner_uid_ = lease.uid();
      node.ctx.warning("the heartbeat Lease keeps its owner", {{"error", error.what()}});
      node.ctx.send(davit::Request::update(renewed()));
    }
  }

  /// The UID of the Lease whose owner the API server refused to change.
  std::string fixed_owner_uid_;
};

}  // namespace

Json renew_heartbeat(Json lease, const Json& node, davit::Time now, bool may_change_owner) {
  const std::string name = heartbeat_name(node);
  const bool is_new = lease.is_null();
  if (is_new) {
    lease = {{"apiVersion", lease_kind.api_version},
             {"kind", lease_kind.name},
             {"metadata", {{"name", name}, {"namespace", secret_namespace}}}};
  }
  const bool is_owned =
      std::ranges::any_of(lease["metadata"]["ownerReferences"].items(),
                          [&](const Json& owner) { return owner["uid"] == node["metadata"]["uid"]; });
  if (!is_owned && (is_new || may_change_owner))
    davit::replace_controller(lease, lease_owner_reference(node));
  lease.edit("spec")
      .set("holderIdentity", name)
      .set("leaseDurationSeconds", heartbeat_lease_duration.count())
      .set("renewTime", davit::format_micro_time(now));
  return lease;
}

void declare_heartbeat(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  setup.allow_in(secret_namespace, lease_kind, {"create", "get", "update"});
  // With these limits, a third try begins before the Lease expires even if two in a row hang.
  declare_job(setup, agent, Job::Heartbeat,
              {.timeout = 10s, .longest_retry = 5s, .on_node_update = no_update}, Heartbeat());
}

}  // namespace nodeagent
