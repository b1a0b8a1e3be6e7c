#include "manager/host.hpp"

#include "admin/admin.hpp"
#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/kubeconfig.hpp"
#include "bridge/convert.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"
#include "cache/registry.hpp"
#include "client/object_client.hpp"
#include "controller/history.hpp"
#include "crash/activity.hpp"
#include "crash/crash_ledger.hpp"
#include "crash/crash_report.hpp"
#include "crds/crd_installer.hpp"
#include "events/event_recorder.hpp"
#include "manager/inspector.hpp"
#include "manager/leadership.hpp"
#include "manager/reloader.hpp"
#include "manager/roster.hpp"
#include "manager/signals.hpp"
#include "manager/webhooks.hpp"
#include "telemetry/metrics.hpp"
#include "tracing/span_exporter.hpp"
#include "webhook/router.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <cstdlib>
#include <optional>

namespace davit::manager {
namespace {

// Of the budget for shutting down, the most that each step which waits for the API server may take.
constexpr int shutdown_share = 5;
constexpr auto time_for_a_question = std::chrono::seconds(10);
constexpr auto time_for_an_early_look = std::chrono::milliseconds(500);

std::string crash_ledger_of(const config::Config& config) {
  const auto variable = [](const char* name) {
    return std::string(std::getenv(name) ? std::getenv(name) : "");
  };
  std::string folder = config.state_dir;
  if (folder.empty()) folder = variable("STATE_DIRECTORY").substr(0, variable("STATE_DIRECTORY").find(':'));
  if (folder.empty()) {
    const std::string base = variable("XDG_STATE_HOME");
    folder = (base.empty() ? variable("HOME") + "/.local/state" : base) + "/davit";
  }
  return concat(folder, "/", config.name, ".crashes");
}

// Each version of a plugin that has been loaded keeps one open.
void allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

/// The parts of a running host. They are declared in the order of their dependence.
class Host {
 public:
  /// Does no network I/O.
  Host(const std::string& config_file, FileWatch files, PluginSet& plugins, const api::Cluster& cluster,
       Signals& signals)
      : plugins_(plugins),
        config_(plugins.config),
        signals_(signals),
        own_namespace_(cluster.default_namespace),
        reloader_(config_file, std::move(files), config_, metrics_),
        lease_client_(cluster, {.max_writes_in_flight = 0, .on_attempt = count_attempts()}),
        client_(cluster, {.max_writes_in_flight = config_.cluster.max_writes_in_flight,
                          .before_write = [this] { leadership_.fence(); },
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
    reloader_.run(signals_, {.apply = std::bind_front(&Host::apply, this),
                             .supervise = [this] { return roster_.supervise(); }});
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

  admin::AdminServer::Sources admin_sources() {
    return {.readiness = {{"plugins", [this] { return started_.load(); }},
                          {"webhooks", [this] { return started_ && webhooks_.ready(); }},
                          {"shutdown", [this] { return !signals_.running().ended(); }}},
            .status = std::bind_front(&Host::status, this),
            .why = [this](const admin::ObjectQuery& query) {
              return explain(roster_, services_, query, os::CancelScope().within(time_for_a_question));
            }};
  }

  Json status(bool details) {
    Json config = reloader_.status();
    if (!details && config.contains("error")) config.set("error", "(hidden)");
    return describe_running(roster_, services_, details)
        .set("name", config_.name)
        .set("version", bridge::view(bridge::host_table.version))
        .set("leadership", leadership_.state())
        .set("config", std::move(config));
  }

  void start() {
    log::info("starting",
              {{"version", bridge::view(bridge::host_table.version)}, {"server", client_.authority()}});
    if (plugins_.elects()) leadership_.look_early(signals_.running().within(time_for_an_early_look));
    roster_.start(signals_.running());
    follow_plugins();
    started_ = true;
    // Reading the config and assembling CRDs leaves megabytes free that would never be used again.
    ::malloc_trim(0);
  }

  std::vector<std::string> apply(PluginSet wanted) {
    const log::Level level = wanted.config.log_level;
    wanted.config = config_;
    const webhook::Registration registration = wanted.registration(own_namespace_);
    crd_installer_.check(wanted.crds(registration), signals_.running().within(time_for_a_question));
    webhooks_.prepare_for(registration);
    std::vector<std::string> stuck = roster_.replace(std::move(wanted.instances), signals_.running());
    log::set_level(level);
    follow_plugins();
    return stuck;
  }

  // Gives the plugins that now run what they need of the cluster.
  void follow_plugins() {
    const webhook::Registration registration = plugins_.registration(own_namespace_);
    webhooks_.publish(registration);
    install(plugins_.crds(registration));
    leadership_.set_needed(plugins_.elects(), step());
  }

  void install(std::vector<crds::WantedCrd> crds) {
    const auto refuse = [this, running_already = started_.load()](const std::string& why) {
      if (running_already) return log::error("cannot install a CRD", {{"error", why}});
      refusal_ = why;
      signals_.request_shutdown();
    };
    crd_installer_.install(std::move(crds), refuse);
  }

  [[nodiscard]] os::Duration patience() const { return config_.shutdown_timeout / shutdown_share; }
  [[nodiscard]] os::CancelScope step() const { return os::CancelScope().within(patience()); }

  void stop() {
    log::info("shutting down");
    webhooks_.begin_shutdown();
    crd_installer_.stop();
    roster_.drain();
    leadership_.set_needed(false, step());
    // Before the plugins stop, since webhooks may read their caches.
    webhooks_.drain(patience());
    roster_.stop();
    if (!events_.flush(step())) log::warning("some events were not recorded");
    if (spans_ && !spans_->flush(step())) log::warning("some spans were not exported");
    log::info("stopped");
  }

  PluginSet& plugins_;
  /// As at the start: what a reload can change is read from the new file.
  const config::Config& config_;
  Signals& signals_;
  const std::string own_namespace_;
  std::atomic<bool> started_ = false;
  std::string refusal_;  // Set on the installer's thread, and read once that has ended.

  telemetry::Metrics metrics_;
  prometheus::Registry own_series_;
  prometheus::Family<prometheus::Counter>& requests_ = prometheus::BuildCounter()
                                                           .Name("rest_client_requests_total")
                                                           .Help("Requests to the API server.")
                                                           .Register(own_series_);
  os::Cleanup exposed_ = metrics_.expose(own_series_);
  Reloader reloader_;
  crash::Watchdog watchdog_;
  crash::CrashLedger crashes_{crash_ledger_of(config_)};
  controller::History history_{config_.history};

  api::Client lease_client_;
  api::Client client_;
  Leadership leadership_{config_, own_namespace_, lease_client_, metrics_};
  api::Discovery discovery_{client_};
  cache::Registry caches_{client_, discovery_};
  client::ObjectClient objects_{client_, discovery_, caches_};
  events::EventRecorder events_{client_, {}};
  crds::CrdInstaller crd_installer_{client_, caches_, {config_.name, config_.cluster.install_crds}};
  std::optional<tracing::SpanExporter> spans_;
  webhook::Router router_{metrics_};
  bridge::Services services_{
      .client = client_,
      .discovery = discovery_,
      .caches = caches_,
      .objects = objects_,
      .crds = crd_installer_,
      .events = events_,
      .crashes = crashes_,
      .history = history_,
      .webhooks = router_,
      .metrics = metrics_,
      .namespaces = config_.cluster.namespaces,
      .wait_until_leading = std::bind_front(&Leadership::wait_until_leading, &leadership_),
      .request_shutdown = [this] { signals_.request_shutdown(); }};
  WebhookServer webhooks_{config_, services_};
  // Plugins use all of the above, and so must go before it, also when start-up fails halfway.
  Roster roster_{plugins_, services_, patience()};
  std::optional<admin::AdminServer> admin_;
};

}  // namespace

void run_host(const std::string& config_file, const RunOptions& options) {
  allow_all_descriptors();
  crash::report_crashes({});
  FileWatch files;
  files.watch({config_file});
  files.watch(PluginSet::files_behind(config_file));
  PluginSet plugins = PluginSet::read(config_file);
  config::Config& config = plugins.config;
  log::configure(config.log_level, config.log_format);
  crash::report_crashes({config.log_format, config.termination_log, crash_ledger_of(config)});
  plugins.set_up();

  Signals signals(config.shutdown_timeout);
  std::optional<Host> host;
  try {
    if (!options.admin_listen.empty()) config.admin = config::parse_listen(options.admin_listen);
    const std::string& kubeconfig =
        options.kubeconfig.empty() ? config.cluster.kubeconfig : options.kubeconfig;
    host.emplace(config_file, std::move(files), plugins,
                 api::load_cluster({.kubeconfig = kubeconfig, .context = options.context}), signals);
  } catch (const Error& error) {
    // Nothing has been tried yet, so whatever is wrong is in what the user gave.
    throw Error(Code::Invalid, error.what());
  }
  host->run();
}

}  // namespace davit::manager
