#include "nodeagent/rollout/serial.hpp"

#include "nodeagent/agent/revision.hpp"
#include "nodeagent/base/lease.hpp"

namespace nodeagent {
namespace {

using davit::Object;

constexpr std::chrono::seconds serial_lease_duration(600);
constexpr std::chrono::seconds serial_renewal_period(60);

/// Returns how long ago the Lease was renewed, or nothing if it has no time.
std::optional<std::chrono::microseconds> age_of(const Json& spec, davit::Time now) {
  const std::string_view renewed = spec["renewTime"].as_string(spec["acquireTime"].as_string());
  if (renewed.empty()) return std::nullopt;
  return now - davit::parse_time(renewed);
}

std::chrono::nanoseconds renewal_period(const Settings& settings) {
  return std::min<std::chrono::nanoseconds>(serial_renewal_period, settings.agent.sync_period);
}

std::optional<Object> fetch_own_lease(NodeContext& node, const Object& secret) {
  std::optional<Object> lease = node.ctx.fetch(lease_kind, secret.key());
  if (json_of(lease)["spec"]["holderIdentity"] != node.settings.host_name) return std::nullopt;
  return lease;
}

// Gardener's authorizer allows no patch of a Lease. The update fails if the Lease has changed since it was
// read.
void replace_spec(davit::Context& ctx, const Object& lease, const Json& spec) {
  if (spec != lease["spec"]) ctx.send(davit::Request::update(Json(lease.json()).set("spec", spec)));
}

Json new_serial_lease(const Object& secret, const Json& spec) {
  const Json owner = lease_owner_reference(secret.json());
  return {{"apiVersion", lease_kind.api_version},
          {"kind", lease_kind.name},
          {"metadata",
           {{"namespace", secret.ns()}, {"name", secret.name()}, {"ownerReferences", Json::array({owner})}}},
          {"spec", spec}};
}

}  // namespace

std::optional<Json> claim_lease(const Json& spec, std::string_view holder, davit::Time now) {
  const std::string_view current = spec["holderIdentity"].as_string();
  const auto age = age_of(spec, now);
  const std::chrono::seconds duration(spec["leaseDurationSeconds"].as_int(serial_lease_duration.count()));
  if (!current.empty() && current != holder && age && *age < duration) return std::nullopt;

  Json claimed = spec;
  const std::string time = davit::format_micro_time(now);
  if (current != holder) claimed.set("acquireTime", time);
  claimed.set("holderIdentity", holder)
      .set("leaseDurationSeconds", serial_lease_duration.count())
      .set("renewTime", time);
  return claimed;
}

SerialLease::SerialLease(const Agent& agent, NodeContext& node, const Object& secret)
    : agent_(agent),
      node_(node),
      secret_(secret),
      is_needed_(is_serial(secret) && node.object && !node.is_read_only()) {}

std::optional<Wait> SerialLease::acquire() {
  if (!is_needed_ || is_acquired_) return std::nullopt;
  const auto wait_for = [&](std::string_view holder) {
    return Wait{concat("Waiting for ", holder, " to free the Lease ", secret_.key().to_string()),
                poll_interval(node_.settings)};
  };
  const std::optional<Object> lease = node_.ctx.fetch(lease_kind, secret_.key());
  const Json& found = json_of(lease)["spec"];
  const davit::Time now = davit::now();
  const std::optional<Json> spec = claim_lease(found, node_.settings.host_name, now);
  if (!spec) return wait_for(found["holderIdentity"].as_string());

  // A write whose response is lost may have taken the Lease, so the job looks at it later in any case.
  agent_.wake(node_.ctx, Job::Serial, renewal_period(node_.settings));
  const bool is_fresh = found["holderIdentity"] == node_.settings.host_name &&
                        age_of(found, now).value_or(serial_lease_duration) < 2 * serial_renewal_period;
  try {
    if (!lease) {
      node_.ctx.create(new_serial_lease(secret_, *spec));
    } else if (!is_fresh) {
      replace_spec(node_.ctx, *lease, *spec);
    }
  } catch (const Error& error) {
    if (!error.is_conflict() && !error.is_already_exists()) throw;
    return wait_for("another node");
  }
  is_acquired_ = true;
  return std::nullopt;
}

void SerialLease::release() {
  const std::optional<Object> lease = is_needed_ ? fetch_own_lease(node_, secret_) : std::nullopt;
  if (!lease) return;
  Json spec = (*lease)["spec"];
  for (const char* field : {"holderIdentity", "leaseDurationSeconds", "acquireTime", "renewTime"})
    spec.erase(field);
  replace_spec(node_.ctx, *lease, spec);
}

davit::Result renew_serial_lease(Agent& agent, NodeContext& node) {
  const std::optional<Object> secret = agent.secret().get(node.ctx);
  const std::optional<Object> lease =
      secret && is_serial(*secret) ? fetch_own_lease(node, *secret) : std::nullopt;
  if (!lease) return davit::done();
  replace_spec(node.ctx, *lease,
               claim_lease((*lease)["spec"], node.settings.host_name, davit::now()).value());
  return davit::requeue_after(renewal_period(node.settings));
}

}  // namespace nodeagent
