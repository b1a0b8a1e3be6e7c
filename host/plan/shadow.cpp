#include "plan/shadow.hpp"

#include "admin/admin_server.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "plan/standing.hpp"
#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/error.hpp>

#include <prometheus/gauge.h>

#include <algorithm>
#include <mutex>
#include <optional>

namespace davit::plan {
namespace {

using namespace std::chrono_literals;

/// What is logged about a write or an effect.
struct Pending {
  std::string plugin;
  /// This is the gauge's label: a write's verb, or "status" or "effect".
  std::string verb;
  std::string subject;
  std::string key;
};

std::map<std::string, Pending> pending_in(const Report& report) {
  std::map<std::string, Pending> all;
  for (const Write& write : report.writes) {
    const Author& author = write.authors.front();
    all[identity_of(write)] = {author.plugin, std::string(write.is_status() ? "status" : write.verb_name()),
                               write.title(), author.key.to_string()};
  }
  for (const auto& [plugin, text] : report.effects) all[concat(plugin, " ", text)] = {plugin, "effect", text};
  return all;
}

void log_pending(log::Level level, std::string_view message, const Pending& pending) {
  log::write(level, message,
             {{{"plugin", pending.plugin},
               {"verb", pending.verb},
               {"object", pending.subject},
               {"key", pending.key}}});
}

class Shadow {
 public:
  Shadow(const Inputs& inputs, Source& source, os::Duration settle)
      : inputs_(inputs), source_(source), settle_(settle), standing_(settle) {}

  void run(const os::CancelScope& scope) {
    const config::Config& config = inputs_.config;
    const admin::AdminServer admin(config.admin, config.details_for_anyone, metrics_, admin_sources());
    while (true) {
      const os::Instant began = os::Clock::now();
      Report report = plan(scope);
      if (scope.ended()) return;
      publish(std::move(report));
      // A write is looked for three more times before it has stood, and planning takes at most half the time.
      scope.sleep(std::max({settle_ / 3, os::Clock::now() - began, os::Duration(200ms)}));
    }
  }

 private:
  Report plan(const os::CancelScope& scope) {
    // Each plan starts the plugins again, and they would log the same lines each time.
    const log::Level level = inputs_.config.log_level;
    if (level != log::Level::Debug) log::set_level(log::Level::Error);
    const os::Cleanup restore_level([level] { log::set_level(level); });
    try {
      return standing_.filter(make_plan(inputs_, source_, scope), os::Clock::now());
    } catch (const Error& error) {
      if (error.code() == Code::Invalid) throw;
      // Nothing is known about the cluster now, so whatever stood before still does.
      Report unchanged = report_.value_or(Report());
      unchanged.errors = {{{}, error.what()}};
      return unchanged;
    }
  }

  void publish(Report report) {
    const Report previous = report_.value_or(Report());
    const std::map<std::string, Pending> before = pending_in(previous);
    const std::map<std::string, Pending> after = pending_in(report);
    for (const auto& [identity, pending] : after) {
      if (!before.contains(identity)) log_pending(log::Level::Warning, "a write is pending", pending);
    }
    for (const auto& [identity, pending] : before) {
      if (!after.contains(identity)) log_pending(log::Level::Info, "a write is no longer wanted", pending);
    }
    for (const Problem& error : report.errors) {
      if (!previous.errors.contains(error))
        log::error("the plan is incomplete", {{"error", error.to_string()}});
    }
    if (report.errors.empty() && !previous.errors.empty()) log::info("the plan is complete again");
    for (const Problem& warning : report.warnings) {
      if (!previous.warnings.contains(warning)) log::warning(warning.to_string());
    }
    for (const std::string& plugin : report.skipped) {
      if (!report_)
        log::warning("a plugin is skipped", {{"plugin", plugin}, {"reason", reason_for_skipping}});
    }

    update_gauges(report, after);
    const std::scoped_lock lock(mutex_);
    report_ = std::move(report);
  }

  // A skipped plugin has no series, so that it cannot be taken for one that wants nothing.
  void update_gauges(const Report& report, const std::map<std::string, Pending>& all) {
    for (const config::Plugin& plugin : inputs_.config.plugins) {
      if (std::ranges::count(report.skipped, plugin.name) > 0) continue;
      for (const char* verb : {"create", "update", "delete", "status", "effect"}) {
        const auto count = std::ranges::count_if(all, [&](const auto& one) {
          return one.second.plugin == plugin.name && one.second.verb == verb;
        });
        pending_.Add({{"plugin", plugin.name}, {"verb", verb}}).Set(static_cast<double>(count));
      }
    }
    errors_.Add({}).Set(static_cast<double>(report.errors.size()));
  }

  admin::AdminServer::Sources admin_sources() {
    const auto has_planned = [this] {
      const std::scoped_lock lock(mutex_);
      return report_.has_value();
    };
    const auto status = [this](bool details) {
      Json page{{"name", inputs_.config.name}, {"version", bridge::view(bridge::host_table.version)}};
      const std::scoped_lock lock(mutex_);
      return page.set("plan", details && report_ ? report_->to_json() : Json::object());
    };
    const auto why = [](const admin::ObjectQuery&) -> Json {
      throw Error(Code::Failed, "this is `davit plan --watch`, which keeps no history of reconciles");
    };
    return {.readiness = {{"plan", has_planned}}, .status = status, .why = why};
  }

  const Inputs& inputs_;
  Source& source_;
  const os::Duration settle_;
  Standing standing_;
  // Only `run` changes the report, so it may read it without the lock.
  std::mutex mutex_;
  std::optional<Report> report_;

  telemetry::Metrics metrics_;
  prometheus::Registry series_;
  prometheus::Family<prometheus::Gauge>& pending_ =
      prometheus::BuildGauge()
          .Name("davit_plan_pending_writes")
          .Help("Writes that the plugin has wanted for the whole settle time.")
          .Register(series_);
  prometheus::Family<prometheus::Gauge>& errors_ =
      prometheus::BuildGauge()
          .Name("davit_plan_errors")
          .Help("Errors of the latest plan. While there are any, writes may be missing from it.")
          .Register(series_);
  os::Cleanup exposed_ = metrics_.expose(series_);
};

}  // namespace

void run_shadow(const Inputs& inputs, Source& source, os::Duration settle, const os::CancelScope& scope) {
  Shadow(inputs, source, settle).run(scope);
}

}  // namespace davit::plan
