#pragma once

#include "nodeagent/node/node_context.hpp"

#include <mutex>

namespace nodeagent {

/// The exclusive right to write the files of a job, which both that job and a sync may need. Whoever holds it
/// uses the job's name for temporary files, so either of them clears what a crash of the other left.
class JobWriter {
 public:
  /// Waits for `mutex`. Throws if the context is cancelled first.
  JobWriter(const NodeContext& node, Job job, std::timed_mutex& mutex)
      : root(node.settings.root, job_name(job)), lock_(mutex, std::defer_lock) {
    // A deadline on the system clock is one that ThreadSanitizer can follow.
    while (!lock_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(100))) {
      if (node.ctx.cancelled())
        throw Error(Code::Cancelled, concat("cancelled while waiting for the job ", job_name(job)));
    }
  }

  const RootFs root;

 private:
  std::unique_lock<std::timed_mutex> lock_;
};

}  // namespace nodeagent
