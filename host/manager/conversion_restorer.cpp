#include "manager/conversion_restorer.hpp"

#include "cache/list.hpp"
#include "client/named_object.hpp"
#include "crds/crd_requests.hpp"
#include "leaderelection/plugin_lease.hpp"
#include "registration/replaced_conversion.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::manager {

ConversionRestorer::ConversionRestorer(const config::Config& config, api::Client& client,
                                       std::string identity)
    : config_(config), client_(client), identity_(std::move(identity)) {}

void ConversionRestorer::set_declarations(const HostDeclarations& declared) {
  converted_.clear();
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const auto& conversion : plugin.conversions) converted_.insert(conversion.crd);
  }
  keeps_looking_ = !declared.config.leases_of_disabled_plugins.empty();
  has_had_a_lease_ = has_had_a_lease_ || !declared.plugin_leases().empty();
  if (has_had_a_lease_ && config_.admission.register_webhooks) due_ = os::Instant::min();
}

void ConversionRestorer::poll(const os::CancelScope& scope) {
  if (os::Clock::now() < due_) return;
  bool is_done = false;
  try {
    is_done = restore_all(scope);
  } catch (const Error& error) {
    if (!scope.cancelled() && !error.is_conflict() &&
        std::exchange(last_error_, error.what()) != error.what())
      log::warning("cannot restore the conversion of a CRD; still trying", {{"error", error.what()}});
  }
  due_ = is_done ? os::Instant::max() : os::Clock::now() + config_.leader_election.retry_period;
}

// Returns whether there is no need to look again.
bool ConversionRestorer::restore_all(const os::CancelScope& scope) {
  std::vector<json::ObjectPtr> recorded;
  try {
    recorded = cache::list_all(client_, client::crd_resource(),
                               {.api_version = "apiextensions.k8s.io/v1",
                                .kind = "CustomResourceDefinition",
                                .labels = concat(registration::restorer_label, "=", config_.name),
                                .metadata_only = true},
                               scope)
                   .objects;
  } catch (const Error& error) {
    // A host whose plugins have never converted a CRD has no permission for this, and nothing to restore.
    if (error.http_code() == 403) return true;
    throw;
  }
  bool is_done = !keeps_looking_;
  for (const json::ObjectPtr& crd : recorded) {
    const std::string name(crd->name());
    if (!converted_.contains(name) && !restore(name, scope)) is_done = false;
  }
  return is_done;
}

// Returns false if the CRD has to wait for another replica, which still converts it.
bool ConversionRestorer::restore(const std::string& name, const os::CancelScope& scope) {
  const Json live = crds::read_crd_briefly(client_, name, scope);
  if (live["metadata"]["labels"][registration::restorer_label] != config_.name) return true;
  if (is_held_by_another_replica(registration::lease_of_replaced_conversion(live), scope)) return false;
  Json restored = live;
  registration::restore_replaced_conversion(restored);
  client::NamedObject::crd(client_, name).patch(live, restored, scope);
  log::info("gave the conversion of a CRD back", {{"crd", name}});
  return true;
}

bool ConversionRestorer::is_held_by_another_replica(const std::string& lease, const os::CancelScope& scope) {
  const auto parts = split(lease, '/');
  if (parts.size() != 2) return false;
  leaderelection::LeaseObserver& observer = observers_[lease];
  observer.observe(client::NamedObject(client_, leaderelection::lease_resource(), std::string(parts[0]),
                                       std::string(parts[1]))
                       .read(scope));
  return observer.is_held() && observer.holder() != identity_ &&
         leaderelection::is_replica_of(config_.release, observer.holder());
}

}  // namespace davit::manager
