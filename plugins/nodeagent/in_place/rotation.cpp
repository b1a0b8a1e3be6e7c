#include "nodeagent/in_place/rotation.hpp"

#include "nodeagent/credentials/certificate.hpp"
#include "nodeagent/credentials/kubelet_bootstrap.hpp"
#include "nodeagent/credentials/tokens.hpp"

namespace nodeagent {
namespace {

void enter_phase(Progress& progress, BootstrapPhase phase) {
  progress.journal.value().bootstrap = phase;
  progress.save();
}

/// Returns why the kubelet does not have its new certificate yet, or an empty string.
std::string bootstrap_kubelet(NodeContext& node, Progress& progress) {
  if (progress.journal.value().bootstrap == BootstrapPhase::Begin) {
    if (std::string cause = cause_of_failure(node, [&] { begin_kubelet_bootstrap(node); }); !cause.empty())
      return cause;
    enter_phase(progress, BootstrapPhase::Check);
  }
  return check_kubelet_bootstrap(node);
}

}  // namespace

std::optional<Wait> rotate_credentials(NodeContext& node, Progress& progress) {
  if (progress.has(Task::SyncTokens)) {
    if (auto wait =
            progress.attempt(UpdateStep::Tokens, "The tokens are not synced", [&] { sync_tokens(node); }))
      return wait;
    progress.complete(Task::SyncTokens);
  }
  if (progress.has(Task::RenewCertificate)) {
    if (auto wait = progress.attempt(UpdateStep::Certificate, "The agent's certificate is not renewed",
                                     [&] { renew_certificate(node); }))
      return wait;
    progress.complete(Task::RenewCertificate);
  }
  if (!progress.has(Task::BootstrapKubelet)) return std::nullopt;
  if (auto wait = progress.paused()) return wait;
  enter_phase(progress, BootstrapPhase::Begin);
  return continue_kubelet_bootstrap(node, progress).value_or(Wait{});
}

std::optional<Wait> continue_kubelet_bootstrap(NodeContext& node, Progress& progress) {
  if (!progress.journal || node.is_read_only()) return std::nullopt;
  const BootstrapPhase& phase = progress.journal->bootstrap;
  std::string failure;
  if (phase == BootstrapPhase::Begin || phase == BootstrapPhase::Check) {
    if (const std::string cause = bootstrap_kubelet(node, progress); !cause.empty()) {
      failure = "The kubelet has not bootstrapped again: " + cause;
      if (!progress.is_out_of_time(UpdateStep::Bootstrap)) return Wait{failure, progress.check_interval()};
    }
    progress.reset_time(UpdateStep::Bootstrap);
    enter_phase(progress, failure.empty() ? BootstrapPhase::Finish : BootstrapPhase::Undo);
  }
  if (phase == BootstrapPhase::Finish) {
    finish_kubelet_bootstrap(node);
    progress.journal->bootstrap = BootstrapPhase::None;
    progress.complete(Task::BootstrapKubelet);
  } else if (phase == BootstrapPhase::Undo) {
    // If this fails, each sync tries it again but is not held up, since its config may be what mends the
    // kubelet.
    const std::string cause = cause_of_failure(node, [&] { undo_kubelet_bootstrap(node); });
    if (cause.empty()) {
      enter_phase(progress, BootstrapPhase::None);
    } else {
      failure = "The kubelet does not run with its old credentials: " + cause;
    }
  }
  if (!failure.empty()) {
    progress.pause(progress.long_pause());
    progress.report_failure(failure);
  }
  return std::nullopt;
}

}  // namespace nodeagent
