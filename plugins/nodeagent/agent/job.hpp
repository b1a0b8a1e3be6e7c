#pragma once

#include "nodeagent/agent/agent.hpp"

#include <davit/setup.hpp>

#include <chrono>
#include <functional>
#include <memory>

namespace nodeagent {

struct JobOptions {
  /// A job whose parts must not wait for each other is declared once for each, with the name of that part.
  std::string_view part;
  /// A run is cancelled after this long.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
  /// The delay after a failed run, which doubles with each further one up to `longest_retry`.
  std::chrono::milliseconds first_retry{250};
  std::chrono::milliseconds longest_retry = std::chrono::minutes(1);
  /// If this is set, the job runs only while the Node exists. It then also runs when the Node is created, and
  /// for each update that passes this filter. If not, the job runs even while the API server is down.
  davit::Filter on_node_update;
  /// If this is set, the job also runs when the config's Secret is created, and for each update that passes
  /// this filter. The job must call `ConfigSecret::get`.
  davit::Filter on_secret_update;
};

/// A filter that no update passes.
inline bool no_update(const davit::Object& /*before*/, const davit::Object& /*after*/) {
  return false;
}

/// Records the errors of jobs as the Event `JobFailed`, each once until the job has succeeded again.
class JobFailures {
 public:
  /// Returns the result of `work`, or throws its error.
  template <class Work>
  auto reporting(NodeContext& node, Job job, const Work& work) {
    try {
      auto result = work();
      reported_.erase(job);
      return result;
    } catch (const Error& error) {
      report(node, job, error);
      throw;
    }
  }

 private:
  void report(NodeContext& node, Job job, const Error& error);

  std::map<Job, std::string> reported_;
};

/// One run of a job. Runs of one job never overlap.
using JobRun = std::function<davit::Result(NodeContext&)>;

/// Declares a job as a controller of its own, so that it never waits for a sync or for another job. It first
/// runs when the plugin starts. It never runs in a dry run or a plan, or once the agent is exiting. If `run`
/// throws, the error becomes the Event `JobFailed`, and the job is retried.
void declare_job(davit::Setup& setup, const std::shared_ptr<Agent>& agent, Job job, const JobOptions& options,
                 JobRun run);

}  // namespace nodeagent
