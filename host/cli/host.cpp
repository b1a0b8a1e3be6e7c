#include "cli/host.hpp"

#include "admission/router.hpp"
#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/kubeconfig.hpp"
#include "bridge/convert.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "cache/object_client.hpp"
#include "cache/registry.hpp"
#include "cli/admin.hpp"
#include "cli/plugin_set.hpp"
#include "cli/signals.hpp"
#include "cli/webhooks.hpp"
#include "runtime/crd_installer.hpp"
#include "runtime/elector.hpp"
#include "runtime/event_recorder.hpp"
#include "runtime/identity.hpp"
#include "runtime/span_exporter.hpp"
#include "telemetry/metrics.hpp"

#include <malloc.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>

#include <atomic>
#include <optional>

namespace davit::cli {
namespace {

// Of the budget for shutting down, the most that each step which waits for the API server may take.
constexpr int shutdown_share = 5;

/// The parts of a running host. They are declared in the order of their dependence.
class Host {
 public:
  /// Does no network I/O.
  Host(PluginSet& plugins, const api::Cluster& cluster, Shutdown& shutdown)
      : plugins_(plugins),
        config_(plugins.config),
        shutdown_(shutdown),
        registration_(plugins.registration(cluster.default_namespace)),
        lease_client_(cluster, {.max_writes_in_flight = 0, .on_attempt = count_attempts()}),
        client_(cluster, {.max_writes_in_flight = config_.cluster.max_writes_in_flight,
                          .before_write = [this] { fence(); },
                          .on_attempt = count_attempts()}) {
    if (plugins_.elects()) elect(cluster.default_namespace);
    if (!config_.tracing_endpoint.empty()) {
      services_.spans = &spans_.emplace(config_.tracing_endpoint, config_.name);
    }
  }

  // Plugins use the other members, and so must go first, also when start-up fails halfway.
  ~Host() { plugins_.instances.clear(); }

  void run() {
    std::vector<telemetry::Probe::Check> readiness{
        {"plugins", [this] { return started_.load(); }},
        {"webhooks", [this] { return started_ && webhooks_->ready(); }},
        {"shutdown", [this] { return !shutdown_.running().ended(); }}};
    admin_.emplace(config_.admin, metrics_, std::move(readiness));
    try {
      start();
    } catch (const Error&) {
      if (!shutdown_.running().ended()) throw;
    }
    shutdown_.running().sleep(os::Duration::max());
    stop();
    if (!refusal_.empty()) throw Error(Code::Invalid, refusal_);
  }

 private:
  std::function<void(std::string_view, int)> count_attempts() {
    return [this](std::string_view method, int code) {
      requests_
          .Add({{"code", code == 0 ? "<error>" : concat(code)},
                {"host", client_.authority()},
                {"method", std::string(method)}})
          .Increment();
    };
  }

  void fence() {
    if (elector_) elector_->check_not_deposed();
  }

  void elect(const std::string& ns) {
    const config::Config::LeaderElection& timing = config_.leader_election;
    // Another replica may start at any moment, so there is no time for an orderly end.
    elector_.emplace(
        lease_client_,
        runtime::Elector::Options{ns, config_.name, runtime::new_process_identity(), timing.lease_duration,
                                  timing.renew_deadline, timing.retry_period, config_.cluster.owned_by_roles},
        [](std::string_view why) { exit_at_once(concat("lost leadership: ", why)); });
    leading_ = &prometheus::BuildGauge()
                    .Name("leader_election_master_status")
                    .Help("Whether this replica holds the Lease.")
                    .Register(own_series_)
                    .Add({{"name", config_.name}});
  }

  void start() {
    log::info("starting",
              {{"version", bridge::view(bridge::host_table.version)}, {"server", client_.authority()}});
    exposed_ = metrics_.expose(own_series_, [this] {
      if (elector_) leading_->Set(elector_->leading() ? 1 : 0);
    });
    for (bridge::Instance& instance : plugins_.instances) {
      instance.start(services_, shutdown_.running());
      log::info("plugin started",
                {{"plugin", instance.name()}, {"version", bridge::view(instance.library().entry().version)}});
    }
    webhooks_.emplace(config_, registration_, services_);
    install_crds();
    if (elector_) elector_->start();
    started_ = true;
    // Reading the config and assembling CRDs leaves megabytes free that would never be used again.
    ::malloc_trim(0);
  }

  void install_crds() {
    const auto refuse = [this](const std::string& why) {
      refusal_ = why;
      shutdown_.request();
    };
    crd_installer_.emplace(client_, plugins_.crds(registration_),
                           runtime::CrdInstaller::Options{.host = config_.name,
                                                          .writes = config_.cluster.install_crds,
                                                          .on_established = [this] { caches_.look_again(); },
                                                          .on_stranded = refuse});
  }

  void stop() {
    log::info("shutting down");
    const os::Duration patience = config_.shutdown_timeout / shutdown_share;
    const auto step = [&] { return os::Scope().within(patience); };
    if (webhooks_) webhooks_->begin_shutdown();
    crd_installer_.reset();
    for (bridge::Instance& instance : plugins_.instances) instance.cancel();
    for (bridge::Instance& instance : plugins_.instances) instance.drain();
    if (elector_) elector_->release(step());
    // Before the plugins stop, since webhooks may read their caches.
    if (webhooks_) webhooks_->drain(patience);
    for (bridge::Instance& instance : plugins_.instances) instance.stop(step());
    if (!events_.flush(step())) log::warning("some events were not recorded");
    if (spans_ && !spans_->flush(step())) log::warning("some spans were not exported");
    plugins_.instances.clear();
    log::info("stopped");
  }

  PluginSet& plugins_;
  const config::Config& config_;
  Shutdown& shutdown_;
  const admission::Registration registration_;
  std::atomic<bool> started_ = false;
  std::string refusal_;  // Set on the installer's thread, and read once that has ended.

  telemetry::Metrics metrics_;
  prometheus::Registry own_series_;
  prometheus::Family<prometheus::Counter>& requests_ = prometheus::BuildCounter()
                                                           .Name("rest_client_requests_total")
                                                           .Help("Requests to the API server.")
                                                           .Register(own_series_);
  prometheus::Gauge* leading_ = nullptr;

  api::Client lease_client_;
  api::Client client_;
  std::optional<runtime::Elector> elector_;
  os::Registration exposed_;
  api::Discovery discovery_{client_};
  cache::Registry caches_{client_, discovery_};
  cache::ObjectClient objects_{client_, discovery_, caches_};
  runtime::EventRecorder events_{client_, {}};
  std::optional<runtime::CrdInstaller> crd_installer_;
  std::optional<runtime::SpanExporter> spans_;
  admission::Router router_{metrics_};
  bridge::Services services_{
      .client = client_,
      .discovery = discovery_,
      .caches = caches_,
      .objects = objects_,
      .events = events_,
      .webhooks = router_,
      .metrics = metrics_,
      .namespaces = config_.cluster.namespaces,
      .wait_until_leading =
          [this](const os::Scope& scope) { return !elector_ || elector_->wait_until_leading(scope); },
      .request_shutdown = [this] { shutdown_.request(); }};
  std::optional<WebhookServer> webhooks_;
  std::optional<AdminServer> admin_;
};

}  // namespace

void run_host(const std::string& config_file, const RunOptions& options) {
  PluginSet plugins = PluginSet::load(config_file);
  config::Config& config = plugins.config;
  Shutdown shutdown(config.shutdown_timeout);
  std::optional<Host> host;
  try {
    if (!options.admin_listen.empty()) config.admin = config::parse_listen(options.admin_listen);
    const std::string& kubeconfig =
        options.kubeconfig.empty() ? config.cluster.kubeconfig : options.kubeconfig;
    host.emplace(plugins, api::load_cluster({.kubeconfig = kubeconfig, .context = options.context}),
                 shutdown);
  } catch (const Error& error) {
    // Nothing has been tried yet, so whatever is wrong is in what the user gave.
    throw Error(Code::Invalid, error.what());
  }
  host->run();
}

}  // namespace davit::cli
