#include "plan/local_host.hpp"

#include "manager/host_declarations.hpp"
#include "plan/plan_client.hpp"

namespace davit::plan {

LocalHost::LocalHost(const Inputs& given_inputs, Source& given_source, std::list<bridge::Instance> instances)
    : inputs(given_inputs),
      source(given_source),
      plugins(std::move(instances)),
      services{.make_client =
                   [this](const std::string& plugin) {
                     return std::make_shared<PlanClient>(plugin,
                                                         PlanClient::Deps{source, overlay, writer, findings});
                   },
               .discovery = kinds,
               .caches = caches,
               .crashes = crashes,
               .history = history,
               .webhooks = router,
               .metrics = metrics,
               .request_shutdown = [] {},
               .plan = &findings} {
  register_webhooks();
}

// The plugins use every other member while they run, so they must stop first.
LocalHost::~LocalHost() {
  stop_plugins();
}

void LocalHost::start_plugins(const os::CancelScope& scope) {
  services.namespaces = cache::NamespaceScope::of(inputs.config.cluster, caches);
  filler.catch_up(scope);
  for (bridge::Instance& plugin : plugins) {
    try {
      plugin.start(services, scope);
    } catch (const Error& error) {
      findings.add_error({}, error.what());
    }
  }
  filler.catch_up(scope);
}

void LocalHost::replace_plugins() {
  std::list<bridge::Instance> successors;
  for (const bridge::Instance& plugin : plugins) successors.emplace_back(plugin.library(), plugin.config());
  stop_plugins();
  // A new host is not told of the changes that the old one has missed.
  overlay.deliver_events();
  services.namespaces = {};
  filler.release_caches();
  plugins = std::move(successors);
  register_webhooks();
}

void LocalHost::register_webhooks() {
  manager::HostDeclarations declared{.config = inputs.config};
  for (const bridge::Instance& plugin : plugins) declared.plugins.push_back(plugin.declarations());
  declared.check_names_are_unique();
  admission.set_webhooks(declared.webhook_set(inputs.config.admission.service_namespace), plugins);
}

void LocalHost::stop_plugins() {
  for (bridge::Instance& plugin : plugins) plugin.cancel();
  for (bridge::Instance& plugin : plugins)
    plugin.stop(os::CancelScope().within(inputs.config.shutdown_timeout));
  plugins.clear();
}

}  // namespace davit::plan
