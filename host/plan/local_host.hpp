#pragma once

#include "bridge/services.hpp"
#include "controller/reconcile_history.hpp"
#include "crash/crash_history.hpp"
#include "plan/cache_filler.hpp"
#include "plan/local_writer.hpp"
#include "plan/planner.hpp"
#include "telemetry/metrics.hpp"
#include "webhook/router.hpp"

#include <list>

namespace davit::plan {

/// Plugins whose writes are answered locally, with all that they need except something that runs their
/// reconciles. Each member is declared after those that it depends on.
struct LocalHost {
  /// `given_inputs` and `given_source` must outlive this.
  LocalHost(const Inputs& given_inputs, Source& given_source, std::list<bridge::Instance> instances);
  LocalHost(const LocalHost&) = delete;
  LocalHost& operator=(const LocalHost&) = delete;
  ~LocalHost();

  /// Starts the plugins and fills their caches. A failure is added to `findings`.
  void start_plugins(const os::CancelScope& scope);
  /// Stops the plugins, and sets up a new instance of each, with new caches. The objects stay.
  void replace_plugins();

  const Inputs& inputs;
  Source& source;
  std::list<bridge::Instance> plugins;

  Findings findings{source.is_offline()};
  Kinds kinds{source, inputs.config, plugins, inputs.files};
  cache::InformerFactory caches;
  Overlay overlay{source, kinds, caches};
  CacheFiller filler{caches, plugins, overlay, findings};
  Admission admission{kinds, overlay, findings};
  WriteLog log;
  LocalWriter writer{kinds, overlay, admission, log, findings};

  // The plugins need these four, but nothing reads them, and they are not kept.
  telemetry::Metrics metrics;
  crash::CrashHistory crashes{{}};
  controller::ReconcileHistory history{0};
  webhook::Router router{metrics};

  /// This may be changed before `start_plugins`.
  bridge::Services services;

 private:
  void register_webhooks();
  void stop_plugins();
};

}  // namespace davit::plan
