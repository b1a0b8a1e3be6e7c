#include "manager/manager.hpp"

#include "admin/admin_server.hpp"
#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/kubeconfig.hpp"
#include "api/write_metrics.hpp"
#include "bridge/convert.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "cache/informer_factory.hpp"
#include "client/object_client.hpp"
#include "controller/reconcile_history.hpp"
#include "crash/callback_info.hpp"
#include "crash/crash_history.hpp"
#include "crash/crash_report.hpp"
#include "crds/crd_installer.hpp"
#include "events/event_recorder.hpp"
#include "listeners/port_set.hpp"
#include "manager/conversion_restorer.hpp"
#include "manager/leadership.hpp"
#include "manager/live_client.hpp"
#include "manager/plugin_leases.hpp"
#include "manager/plugin_manager.hpp"
#include "manager/plugin_moves.hpp"
#include "manager/reloader.hpp"
#include "manager/signals.hpp"
#include "manager/status_report.hpp"
#include "manager/webhook_server.hpp"
#include "manager/why_report.hpp"
#include "os/environment.hpp"
#include "telemetry/metrics.hpp"
#include "tracing/span_exporter.hpp"
#include "webhook/router.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <optional>

namespace davit::manager {
namespace {

// Each step of a shutdown that waits for the API server may take `shutdownTimeout` divided by this.
constexpr int shutdown_share = 5;
constexpr auto request_timeout = std::chrono::seconds(10);
constexpr auto namespace_list_timeout = std::chrono::milliseconds(500);
constexpr auto lease_read_timeout = std::chrono::milliseconds(500);

std::string crash_history_file(const config::Config& config) {
  std::string directory = config.state_dir;
  if (directory.empty()) {
    const std::string from_systemd = os::environment_variable("STATE_DIRECTORY");
    directory = from_systemd.substr(0, from_systemd.find(':'));
  }
  if (directory.empty()) {
    const std::string base = os::environment_variable("XDG_STATE_HOME");
    directory = (base.empty() ? os::environment_variable("HOME") + "/.local/state" : base) + "/davit";
  }
  return concat(directory, "/", config.name, ".crashes");
}

// Raises the limit on open files, because each version of a plugin that has been loaded keeps one open.
void allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

/// Owns the parts of a running host, and starts, reloads and stops them. Each member is declared after those
/// that it depends on.
class Manager {
 public:
  /// The constructor does no network I/O.
  Manager(const std::string& config_file, FileWatch files, PluginSet& plugins, const api::Cluster& cluster,
          Signals& signals)
      : plugins_(plugins),
        config_(plugins.config),
        signals_(signals),
        own_namespace_(cluster.default_namespace),
        reloader_(config_file, std::move(files), config_, metrics_),
        lease_client_(cluster, {.max_writes_in_flight = 0, .on_attempt = count_attempts()}),
        client_(cluster, {.max_writes_in_flight = config_.cluster.max_writes_in_flight,
                          .before_write = [this] { leadership_.check_still_leader(); },
                          .on_attempt = count_attempts()}) {
    if (!config_.tracing_endpoint.empty()) {
      services_.spans = &spans_.emplace(config_.tracing_endpoint, config_.name);
    }
  }

  void run() {
    admin_.emplace(config_.admin, config_.details_for_anyone, metrics_, admin_sources());
    try {
      start();
    } catch (const Error&) {
      if (!signals_.running().ended()) throw;
    }
    reloader_.run(signals_, {.apply = std::bind_front(&Manager::apply, this),
                             .supervise = std::bind_front(&Manager::supervise, this)});
    stop();
    if (!crd_error_.empty()) throw Error(Code::Invalid, crd_error_);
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

  admin::AdminServer::Sources admin_sources() {
    return {.readiness = {{"plugins", [this] { return started_.load(); }},
                          {"webhooks", [this] { return started_ && webhooks_.ready(); }},
                          {"listeners", [this] { return started_ && have_listeners_been_ready(); }},
                          {"shutdown", [this] { return !signals_.running().ended(); }}},
            .status = std::bind_front(&Manager::status, this),
            .why = [this](const admin::ObjectQuery& query) {
              return explain(plugin_manager_, services_, query, os::CancelScope().within(request_timeout));
            }};
  }

  // A cache that starts later, as in a reload, must not take every replica out of its Services at once.
  bool have_listeners_been_ready() {
    if (listeners_were_ready_) return true;
    bool have_synced = true;
    bool converts = false;
    plugin_manager_.for_each([&](const bridge::Instance& one) {
      have_synced = have_synced && are_listeners_ready(one);
      converts = converts || !one.declarations().conversions.empty();
    });
    // A list may need the host's own conversion webhook, which the API server calls only once it is ready.
    if (have_synced || converts) listeners_were_ready_ = true;
    return listeners_were_ready_;
  }

  Json status(bool details) {
    Json config = reloader_.status();
    if (!details && config.contains("error")) config.set("error", "(hidden)");
    Json all = describe_running(plugin_manager_, services_, details).set("leases", Json::array());
    if (const std::string leader = leadership_.leader(); !leader.empty()) all.set("leader", leader);
    plugin_manager_.for_each([&](const bridge::Instance& instance) {
      if (const auto& lease = instance.config().lease)
        all.edit("leases").push(plugin_leases_.describe(instance.name(), *lease, details));
    });
    return all.set("name", config_.name)
        .set("version", bridge::view(bridge::host_table.version))
        .set("leadership", leadership_.state())
        .set("config", std::move(config));
  }

  void start() {
    log::info("starting",
              {{"version", bridge::view(bridge::host_table.version)}, {"server", client_.authority()}});
    if (plugins_.declarations().needs_lease())
      leadership_.read_before_start(signals_.running().within(lease_read_timeout));
    services_.namespaces = cache::NamespaceScope::of(config_.cluster, caches_);
    // If the namespaces are known now, the caches start with them, and not at the next supervision.
    static_cast<void>(
        services_.namespaces.wait_until_known(signals_.running().within(namespace_list_timeout)));
    plugin_manager_.start(signals_.running());
    sync_cluster_objects();
    started_ = true;
    // Reading the config and assembling CRDs frees megabytes that would never be reused, so return them to
    // the kernel.
    ::malloc_trim(0);
  }

  std::vector<std::string> apply(PluginSet wanted) {
    const log::Level level = wanted.config.log_level;
    auto leases_of_disabled_plugins = std::move(wanted.config.leases_of_disabled_plugins);
    wanted.config = config_;
    const HostDeclarations declared = wanted.declarations();
    const webhook::WebhookSet webhooks = declared.webhook_set(own_namespace_);
    crd_installer_.check(declared.crds(webhooks), signals_.running().within(request_timeout));
    webhooks_.prepare_for(webhooks);
    std::vector<std::string> stuck;
    try {
      stuck = plugin_manager_.replace(std::move(wanted.instances), signals_.running());
    } catch (const Error&) {
      // A plugin that started before another failed to may have acquired its Lease.
      plugin_leases_.release_all_but(plugins_.declarations().config.plugins, step());
      throw;
    }
    log::set_level(level);
    plugins_.config.leases_of_disabled_plugins = std::move(leases_of_disabled_plugins);
    sync_cluster_objects();
    return stuck;
  }

  // Returns whether a reload is needed.
  bool supervise() {
    const bool any_ended = plugin_manager_.supervise(signals_.running());
    if (plugin_leases_.has_acquired_any()) {
      crd_installer_.resume();
      webhooks_.resume();
    }
    if (plugin_moves_.poll(polling())) publish_webhooks(plugins_.declarations());
    const auto has_left = [this](const bridge::Instance& one) {
      return plugin_moves_.has_left(one.fingerprint());
    };
    if (plugin_manager_.remove_if(has_left, signals_.running())) sync_cluster_objects();
    conversion_restorer_.poll(polling());
    ports_.supervise();
    return any_ended;
  }

  void publish_webhooks(const HostDeclarations& declared) {
    if (const auto webhooks = plugin_moves_.without_unregistered(declared.webhook_set(own_namespace_)))
      webhooks_.publish(*webhooks);
  }

  // Brings the webhook configurations, the CRDs and the Leases in line with the plugins that now run.
  void sync_cluster_objects() {
    const HostDeclarations declared = plugins_.declarations();
    plugin_moves_.set_declarations(declared);
    plugin_moves_.poll(polling());
    publish_webhooks(declared);
    install(declared.crds(declared.webhook_set(own_namespace_)));
    leadership_.set_plugins(declared.plugins_needing_lease(), step());
    // A CRD gets its conversion back before the program that serves it can acquire the Lease.
    conversion_restorer_.set_declarations(declared);
    conversion_restorer_.poll(polling());
    plugin_leases_.release_all_but(declared.config.plugins, step());
  }

  void install(std::vector<crds::WantedCrd> crds) {
    const auto on_unserved_version = [this, running_already = started_.load()](const std::string& why) {
      if (running_already) return log::error("cannot install a CRD", {{"error", why}});
      crd_error_ = why;
      signals_.request_shutdown();
    };
    crd_installer_.install(std::move(crds), on_unserved_version);
  }

  [[nodiscard]] os::Duration step_timeout() const { return config_.shutdown_timeout / shutdown_share; }
  [[nodiscard]] os::CancelScope step() const { return os::CancelScope().within(step_timeout()); }
  /// Returns the scope for requests that are repeated until they succeed, and that a shutdown need not wait
  /// for.
  [[nodiscard]] os::CancelScope polling() const { return signals_.running().within(request_timeout); }

  void stop() {
    log::info("shutting down");
    webhooks_.begin_shutdown();
    crd_installer_.stop();
    // The listeners are drained first, since a held request may wait for a controller or a task.
    ports_.drain(config_.admission.shutdown_delay, os::CancelScope().within(config_.shutdown_timeout / 2));
    plugin_manager_.drain();
    leadership_.set_plugins({}, step());
    // A plugin's Events are dropped once its Lease is released.
    if (!plugin_leases_.empty()) events_.flush(step());
    plugin_leases_.release_all_but({}, step());
    // The webhooks are drained before the plugins stop, since they may read the plugins' caches.
    webhooks_.drain(step_timeout());
    plugin_manager_.stop();
    if (!events_.flush(step())) log::warning("some events were not recorded");
    if (spans_ && !spans_->flush(step())) log::warning("some spans were not exported");
    log::info("stopped");
  }

  PluginSet& plugins_;
  /// The config as it was at start-up. The settings that a reload can change are read from the new file.
  const config::Config& config_;
  Signals& signals_;
  const std::string own_namespace_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> listeners_were_ready_ = false;
  // The CRD installer's thread sets this, and it is read only after that thread has ended.
  std::string crd_error_;

  telemetry::Metrics metrics_;
  prometheus::Registry own_series_;
  prometheus::Family<prometheus::Counter>& requests_ = prometheus::BuildCounter()
                                                           .Name("rest_client_requests_total")
                                                           .Help("Requests to the API server.")
                                                           .Register(own_series_);
  os::Cleanup exposed_ = metrics_.expose(own_series_);
  Reloader reloader_;
  crash::Watchdog watchdog_;
  crash::CrashHistory crashes_{crash_history_file(config_)};
  controller::ReconcileHistory history_{config_.history};

  api::Client lease_client_;
  api::Client client_;
  api::WriteMetrics write_metrics_{client_.write_limiter(), metrics_};
  Leadership leadership_{config_, own_namespace_, lease_client_, metrics_};
  PluginLeases plugin_leases_{config_, own_namespace_, lease_client_};
  ConversionRestorer conversion_restorer_{config_, client_, plugin_leases_.identity()};
  PluginMoves plugin_moves_{config_, own_namespace_, client_};
  api::Discovery discovery_{client_};
  cache::InformerFactory caches_{client_, discovery_};
  client::ObjectClient objects_{client_, discovery_, caches_};
  events::EventRecorder events_{client_, {}};
  crds::CrdInstaller crd_installer_{
      client_,
      caches_,
      {config_.name, config_.cluster.install_crds, std::bind_front(&PluginLeases::holds, &plugin_leases_)}};
  std::optional<tracing::SpanExporter> spans_;
  webhook::Router router_{metrics_};
  listeners::PortSet ports_{metrics_};
  bridge::Services services_{
      .make_client =
          [this](const std::string& plugin) {
            return std::make_shared<LiveClient>(plugin, client_, objects_, events_);
          },
      .discovery = discovery_,
      .caches = caches_,
      .crds = &crd_installer_,
      .crashes = crashes_,
      .history = history_,
      .webhooks = router_,
      .ports = &ports_,
      .metrics = metrics_,
      .wait_until_leading = std::bind_front(&Leadership::wait_until_leading, &leadership_),
      .leadership_blocker = std::bind_front(&Leadership::blocker_of, &leadership_),
      .plugin_lease = std::bind_front(&PluginLeases::term_on, &plugin_leases_),
      .request_shutdown = [this] { signals_.request_shutdown(); }};
  WebhookServer webhooks_{config_, client_, services_, plugin_leases_};
  // The plugins use all members above, and so must be destroyed before them, even when start-up fails
  // halfway.
  PluginManager plugin_manager_{plugins_, services_, step_timeout()};
  std::optional<admin::AdminServer> admin_;
};

}  // namespace

void run_manager(const std::string& config_file, const RunOptions& options) {
  allow_all_descriptors();
  crash::report_crashes({});
  FileWatch files;
  files.watch({config_file});
  files.watch(PluginSet::files_to_watch(config_file));
  PluginSet plugins = PluginSet::read(config_file);
  config::Config& config = plugins.config;
  log::configure(config.log_level, config.log_format);
  crash::report_crashes({config.log_format, config.termination_log, crash_history_file(config)});
  plugins.set_up();

  Signals signals(config.shutdown_timeout);
  std::optional<Manager> manager;
  try {
    if (!options.admin_listen.empty()) config.admin = config::parse_listen(options.admin_listen);
    const std::string& kubeconfig =
        options.kubeconfig.empty() ? config.cluster.kubeconfig : options.kubeconfig;
    manager.emplace(config_file, std::move(files), plugins,
                    api::load_cluster({.kubeconfig = kubeconfig, .context = options.context}), signals);
  } catch (const Error& error) {
    // No request has been sent yet, so any error here is in the config, the kubeconfig or a flag.
    throw Error(Code::Invalid, error.what());
  }
  manager->run();
}

}  // namespace davit::manager
