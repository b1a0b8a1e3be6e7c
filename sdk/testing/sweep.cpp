#include <davit/testing/sweep.hpp>

#include "trial.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <random>
#include <thread>

namespace davit::test {
namespace {

// The sweep stops after this many failures, because one bug usually fails many trials and each waits for its
// timeout.
constexpr std::size_t most_sweep_failures = 3;

std::string sweep_setting(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

void narrow_faults(std::vector<detail::Fault>& faults, const SweepOptions& options) {
  std::erase_if(faults,
                [&](const auto& fault) { return fault.name().find(options.only) == std::string::npos; });
  if (const std::string name = sweep_setting("DAVIT_SWEEP_FAULT"); !name.empty()) {
    std::erase_if(faults, [&](const auto& fault) { return fault.name() != name; });
    return;
  }
  // Even a whole sweep is shuffled, so that trials which mostly wait run beside those which mostly work.
  std::ranges::shuffle(faults, std::mt19937_64(std::stoull("0" + sweep_setting("DAVIT_SWEEP_SEED"))));
  const std::size_t sample = std::stoull("0" + sweep_setting("DAVIT_SWEEP_SAMPLE"));
  if (sample > 0 && sample < faults.size()) faults.resize(sample);
}

struct TrialOutcome {
  detail::CleanRun run;
  bool fault_happened = false;
  /// This is empty if the trial passed.
  std::string failure;
};

TrialOutcome run_trial(ControlPlane& cluster, const Scenario& scenario, const detail::Fault& fault,
                       const detail::CleanRun* expected) {
  std::optional<detail::TrialState> state;
  try {
    Trial trial(state.emplace(cluster, fault, expected));
    scenario(trial);
    return {state->finish(), state->fault_happened()};
  } catch (const std::exception& error) {
    return {.failure = concat(error.what(), "\n", state ? state->report() : "")};
  }
}

}  // namespace

testing::AssertionResult sweep(ControlPlane& cluster, const Scenario& scenario, const SweepOptions& options) {
  const TrialOutcome clean = run_trial(cluster, scenario, {}, nullptr);
  if (!clean.failure.empty()) return testing::AssertionFailure() << "\nWith no fault, " << clean.failure;
  if (const std::string failure = run_trial(cluster, scenario, {}, &clean.run).failure; !failure.empty())
    return testing::AssertionFailure() << "\nTwo runs with no fault differ; see `normalize`: " << failure;

  auto faults = faults_for(clean.run.traffic, clean.run.steps.size(), clean.run.elects_a_leader);
  narrow_faults(faults, options);
  std::mutex mutex;
  std::size_t started = 0;
  std::size_t passed = 0;
  std::vector<std::string> failures;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (started < faults.size() && failures.size() < most_sweep_failures) {
      const detail::Fault& fault = faults[started++];
      lock.unlock();
      const TrialOutcome outcome = run_trial(cluster, scenario, fault, &clean.run);
      lock.lock();
      if (outcome.fault_happened) ++passed;
      if (!outcome.failure.empty())
        failures.push_back(concat("\nWith DAVIT_SWEEP_FAULT=", fault.name(), ", ", outcome.failure));
    }
  };
  std::vector<std::thread> workers(static_cast<std::size_t>(std::max(options.parallel, 1)));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();

  // A fault is not reached if that run made fewer writes than the clean one, or had no such watch yet.
  std::cout << "sweep: " << passed << " faults passed, " << failures.size() << " failed, "
            << started - passed - failures.size() << " were not reached\n"
            << std::flush;
  if (!failures.empty()) return testing::AssertionFailure() << join(failures, "");
  if (passed == 0) return testing::AssertionFailure() << "no fault was tried";
  return testing::AssertionSuccess();
}

}  // namespace davit::test
