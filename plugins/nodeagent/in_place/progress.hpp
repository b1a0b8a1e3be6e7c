#pragma once

#include "nodeagent/agent/wait.hpp"
#include "nodeagent/in_place/journal.hpp"
#include "nodeagent/node/node_context.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace nodeagent {

/// What an in-place update keeps in memory from one sync to the next. Times are not in the journal, so after
/// a reboot each step gets the whole of `inPlaceTimeout` again.
struct InPlaceMemory {
  using Clock = std::chrono::steady_clock;

  /// When the current step first failed.
  std::optional<Clock::time_point> failing_since;
  /// The current step is not tried again before this time.
  Clock::time_point paused_until;
  /// Whether the OS update's command was still running when a sync ran out of time.
  bool was_command_cut_off = false;
  /// Whether the kubeconfig has a certificate that this process does not use yet.
  bool has_new_certificate = false;
};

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

  /// Notes that the current step has failed, and returns whether it has done so for `inPlaceTimeout`.
  bool is_out_of_time();
  /// Notes that the current step has failed, and reports that once it is out of time.
  Wait retry(const std::string& cause, std::chrono::nanoseconds interval);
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
