#include "nodeagent/in_place/progress.hpp"

#include <davit/metadata.hpp>

namespace nodeagent {

std::string cause_of_failure(const NodeContext& node, const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    if (node.ctx.cancelled()) throw;
    return error.what();
  }
}

Progress::Progress(NodeContext& node, InPlaceMemory& kept) : memory(kept), node_(node) {
  if (!node.settings.runs(Job::InPlace)) return;
  const std::optional<std::string> text = node.root.read(paths::in_place_journal, max_small_file_bytes);
  try {
    if (text) saved_ = journal = read_in_place_journal(*text);
  } catch (const Error& error) {
    if (!node.is_read_only()) replace_corrupt_journal(error.what());
  }
}

void Progress::replace_corrupt_journal(std::string_view cause) {
  node_.record_warning(
      "OSCStateCorrupt",
      concat(paths::in_place_journal, " cannot be read, so the in-place update begins again: ", cause));
  node_.root.copy(paths::in_place_journal, concat(paths::in_place_journal, paths::corrupt_suffix), 0600);
  journal = {.tasks = {Task::CheckKubelet, Task::SyncTokens}};
  if (!node_.settings.agent.ca_file.empty()) {
    journal->tasks.insert({Task::RenewCertificate, Task::BootstrapKubelet});
    journal->bootstrap = BootstrapPhase::Undo;
  }
  save();
}

void Progress::save() {
  if (journal == saved_) return;
  if (journal) {
    node_.root.write(paths::in_place_journal, write_in_place_journal(*journal), 0600);
  } else {
    node_.root.remove(paths::in_place_journal);
  }
  saved_ = journal;
}

void Progress::complete(Task task) {
  journal.value().tasks.erase(task);
  save();
}

UpdateStatus Progress::confirm_status() {
  if (node_.object)
    node_.object = node_.ctx.send(davit::Request::get(davit::kinds::node, node_.object->key()));
  return update_status_of(json_of(node_.object));
}

void Progress::patch_node(const Json& metadata) {
  node_.object = node_.ctx.patch(node_.object.value(), {{"metadata", metadata}});
}

void Progress::report_failure(const std::string& cause) {
  // The label allows an update, so it is never set on a Node that is not drained.
  const UpdateStatus status = confirm_status();
  if (!status.allows_update()) return;
  if (status.has_failed && annotation(json_of(node_.object), annotations::update_failure) == cause) return;
  patch_node({{"labels", {{labels::update_result, "failed"}}},
              {"annotations", {{annotations::update_failure, cause}}}});
  node_.record_warning("InPlaceUpdateFailed", cause);
}

bool Progress::is_out_of_time(UpdateStep step) {
  const InPlaceMemory::Clock::time_point now = InPlaceMemory::Clock::now();
  return now - memory.failing_since.try_emplace(step, now).first->second >= node_.settings.in_place_timeout;
}

std::optional<Wait> Progress::attempt(UpdateStep step, std::string_view failure,
                                      const std::function<void()>& work) {
  const std::string cause = cause_of_failure(node_, work);
  if (cause.empty()) {
    reset_time(step);
    return std::nullopt;
  }
  const std::string message = concat(failure, ": ", cause);
  if (!is_out_of_time(step))
    return Wait{message, step == UpdateStep::Kubelet ? check_interval() : retry_interval()};
  report_failure(message);
  return Wait{.retry_after = retry_interval()};
}

Wait Progress::pause(std::chrono::nanoseconds duration) {
  memory.paused_until = InPlaceMemory::Clock::now() + duration;
  return {.retry_after = duration};
}

std::optional<Wait> Progress::paused() const {
  const std::chrono::nanoseconds rest = memory.paused_until - InPlaceMemory::Clock::now();
  if (rest.count() <= 0) return std::nullopt;
  return Wait{.retry_after = rest};
}

}  // namespace nodeagent
