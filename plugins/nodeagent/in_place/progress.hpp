#pragma once

#include "nodeagent/agent/wait.hpp"
#include "nodeagent/in_place/journal.hpp"
#include "nodeagent/node/node_context.hpp"

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace nodeagent {

/// The steps of an in-place update that have a time limit.
enum class UpdateStep : std::uint8_t {
  Config,
  Kubelet,
  OsCommand,
  Reboot,
  Tokens,
  Certificate,
  Bootstrap,
  Pods
};

/// What an in-place update keeps in memory from one sync to the next. Times are not in the journal, so after
/// a reboot each step gets the whole of `inPlaceTimeout` again.
struct InPlaceMemory {
  using Clock = std::chrono::steady_clock;

  /// When each step that has not succeeded since first failed.
  std::map<UpdateStep, Clock::time_point> failing_since;
  /// The current step is not tried again before this time.
  Clock::time_point paused_until;
  /// Whether the OS update's command was still running when a sync ran out of time.
  bool was_command_cut_off = false;
};

/// Runs `work`, and returns the message of its error or an empty string. A cancellation is still thrown.
std::string cause_of_failure(const NodeContext& node, const std::function<void()>& work);

/// Records the progress of an in-place update, in its journal and on the Node. It lives for one sync.
class Progress {
 public:
  /// Loads the journal. If that is corrupt, it is kept as NAME.corrupt, and every task is done again.
  Progress(NodeContext& node, InPlaceMemory& kept);

  /// Writes or removes the journal, if it has changed.
  void save();
  void complete(Task task);
  [[nodiscard]] bool has(Task task) const { return journal && journal->tasks.contains(task); }

  /// Returns the status from the API server. A stale cache must never start an update or delete a Pod.
  UpdateStatus confirm_status();
  void patch_node(const Json& metadata);
  /// Sets the Node's label to "failed". The update is still tried again.
  void report_failure(const std::string& cause);

  /// Notes that the step has failed, and returns whether it has done so for `inPlaceTimeout`.
  bool is_out_of_time(UpdateStep step);
  void reset_time(UpdateStep step) { memory.failing_since.erase(step); }
  /// Runs `work`, which throws if the step fails. Returns nothing if it has succeeded. Once the step is out
  /// of time, this reports `failure` with the cause.
  std::optional<Wait> attempt(UpdateStep step, std::string_view failure, const std::function<void()>& work);
  /// Keeps the current step from being tried for `duration`, however often a sync runs.
  Wait pause(std::chrono::nanoseconds duration);
  /// Returns the rest of a pause.
  [[nodiscard]] std::optional<Wait> paused() const;

  // With the default of `inPlaceTimeout`, these are 5 s, 30 s and 10 min.
  [[nodiscard]] std::chrono::nanoseconds check_interval() const {
    return node_.settings.in_place_timeout / 60;
  }
  [[nodiscard]] std::chrono::nanoseconds retry_interval() const {
    return node_.settings.in_place_timeout / 10;
  }
  [[nodiscard]] std::chrono::nanoseconds long_pause() const { return node_.settings.in_place_timeout * 2; }

  /// This is unset if no update is in progress.
  std::optional<InPlaceJournal> journal;
  InPlaceMemory& memory;

 private:
  void replace_corrupt_journal(std::string_view cause);

  NodeContext& node_;
  std::optional<InPlaceJournal> saved_;
};

}  // namespace nodeagent
