#include "manager/reloader.hpp"

#include "crash/crash_report.hpp"
#include "manager/signals.hpp"
#include "os/process.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <malloc.h>

#include <utility>

namespace davit::manager {
namespace {

using namespace std::chrono_literals;

constexpr auto poll_period = 1s;
constexpr auto settling_time = 200ms;
constexpr auto retry_delay = 10s;
constexpr auto time_for_setup = 30s;
// A plugin may write to standard output too, so only the end of the output counts.
constexpr std::string_view survived = "\nsurvived\n";

// Runs the plugins' setup in a child process first, so that a crash or a hang there cannot stop the running
// plugins.
void try_in_another_process(const std::string& file, const os::CancelScope& scope) {
  std::string output;
  try {
    output = os::run({.program = "/proc/self/exe", .arguments = {"try", "--config", file}},
                     scope.within(time_for_setup));
  } catch (const Error& error) {
    throw Error(Code::Invalid, concat("the plugins could not be test-loaded: ", error.what()));
  }
  if (!output.ends_with(survived))
    throw Error(Code::Invalid, concat("while test-loading the plugins: ", output));
}

}  // namespace

std::string try_config(const std::string& file) {
  crash::report_crashes({.trial = true});
  log::set_level(log::Level::Error);
  try {
    PluginSet::read(file).set_up();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the host meets the same error, and reports it.
  }
  return std::string(survived);
}

Reloader::Reloader(std::string file, FileWatch files, const config::Config& running,
                   telemetry::Metrics& metrics)
    : file_(std::move(file)),
      files_(std::move(files)),
      running_(running),
      status_{{"ok", true}, {"loaded", format_time(now())}, {"needsRestart", Json::array()}},
      reloads_(prometheus::BuildCounter()
                   .Name("davit_config_reloads_total")
                   .Help("Reloads of the config and the plugins, by result.")
                   .Register(series_)),
      successful_(prometheus::BuildGauge()
                      .Name("davit_config_last_reload_successful")
                      .Help("Whether the plugins that run are those of the config file.")
                      .Register(series_)
                      .Add({}, 1)),
      restart_needed_(prometheus::BuildGauge()
                          .Name("davit_config_restart_needed")
                          .Help("Whether the config file has a setting that only a restart applies.")
                          .Register(series_)
                          .Add({})),
      exposed_(metrics.expose(series_)) {
  for (const char* result : {"success", "error"}) reloads_.Add({{"result", result}});
}

void Reloader::run(Signals& signals, const Callbacks& callbacks) {
  using enum FileWatch::PollResult;
  for (FileWatch::PollResult files = Unchanged;;) {
    const bool hung_up = signals.wait_for_hangup(files == Changing ? settling_time : poll_period);
    if (signals.running().ended()) return;
    files = files_.poll();
    const os::Instant now = os::Clock::now();
    const bool needed = callbacks.supervise() && now >= quiet_until_;
    if (hung_up || files == Changed || needed || now >= retry_at_) reload(callbacks, signals.running());
  }
}

void Reloader::reload(const Callbacks& callbacks, const os::CancelScope& scope) {
  retry_at_ = os::Instant::max();
  std::string failure;
  std::vector<std::string> needing_restart;
  try {
    PluginSet wanted = load(scope);
    needing_restart = config::keys_needing_restart(running_, wanted.config);
    const std::vector<std::string> stuck = callbacks.apply(std::move(wanted));
    if (!stuck.empty())
      failure =
          concat("the rest is applied, but these plugins wait for a callback to return: ", join(stuck, ", "));
  } catch (const Error& error) {
    if (scope.ended()) return;
    failure = error.what();
    // The error is not in the files, so no change to them will trigger another attempt. Retry on a timer.
    if (error.code() != Code::Invalid && error.code() != Code::Failed)
      retry_at_ = os::Clock::now() + retry_delay;
  }
  quiet_until_ = os::Clock::now() + (failure.empty() ? 0s : retry_delay);
  note(failure, needing_restart);
  ::malloc_trim(0);
}

PluginSet Reloader::load(const os::CancelScope& scope) {
  files_.mark();
  files_.watch(PluginSet::files_to_watch(file_));
  try_in_another_process(file_, scope);
  PluginSet wanted = PluginSet::read(file_);
  wanted.set_up();
  return wanted;
}

void Reloader::note(const std::string& error, const std::vector<std::string>& needing_restart) {
  if (!needing_restart.empty())
    log::warning("some settings take effect only after a restart", {{"keys", join(needing_restart, ", ")}});
  if (error.empty()) {
    log::info("reloaded");
  } else {
    log::error("cannot reload", {{"error", error}});
  }
  {
    const std::scoped_lock lock(mutex_);
    status_.set("ok", error.empty()).erase("error");
    if (error.empty()) {
      status_.set("loaded", format_time(now()))
          .set("needsRestart", Json::array({needing_restart.begin(), needing_restart.end()}));
      restart_needed_.Set(needing_restart.empty() ? 0 : 1);
    } else {
      status_.set("error", error);
    }
  }
  successful_.Set(error.empty() ? 1 : 0);
  reloads_.Add({{"result", error.empty() ? "success" : "error"}}).Increment();
}

Json Reloader::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace davit::manager
