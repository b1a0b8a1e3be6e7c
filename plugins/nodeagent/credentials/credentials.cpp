#include "nodeagent/credentials/credentials.hpp"

#include "nodeagent/agent/job.hpp"
#include "nodeagent/credentials/certificate.hpp"
#include "nodeagent/credentials/files.hpp"
#include "nodeagent/credentials/tokens.hpp"

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

class CertificateJob {
 public:
  explicit CertificateJob(std::shared_ptr<Agent> agent) : agent_(std::move(agent)) {}

  void start(davit::Context& /*ctx*/) const {
    const Settings& settings = agent_->settings();
    try {
      read_required(RootFs(settings.root), settings.kubeconfig_file);
    } catch (const Error& error) {
      throw error.within("the job certificate needs kubeconfigFile");
    }
  }

  davit::Result run(NodeContext& node) {
    const CertificateInfo installed = installed_certificate(node);
    if (!in_use_) in_use_ = installed;
    const davit::Time installed_due = renewal_time(node, installed);
    const davit::Time due = std::min(installed_due, renewal_time(node, *in_use_));
    const davit::Time now = davit::now();
    // Timers do not follow the wall clock when it jumps or the machine is suspended, so look every hour.
    if (now < due) return davit::requeue_after(std::min<davit::Time::duration>(due - now, 1h));

    if (now >= installed_due) replace_certificate(node, installed);
    agent_->exit(node.ctx, "the node agent's kubeconfig has a new client certificate");
    return davit::done();
  }

 private:
  const std::shared_ptr<Agent> agent_;
  /// The certificate that this process started with. The host keeps using it even if the file is replaced.
  std::optional<CertificateInfo> in_use_;
};

}  // namespace

void declare_credentials_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  if (agent->settings().runs(Job::Tokens)) {
    setup.allow_in(secret_namespace, davit::kinds::secret, {"get"});
    declare_job(setup, agent, Job::Tokens, {}, [](NodeContext& node) {
      sync_tokens(node);
      return davit::requeue_after(node.settings.agent.token_period);
    });
  }
  if (agent->settings().runs(Job::Certificate)) {
    allow_certificate_requests(setup);
    const auto job = std::make_shared<CertificateJob>(agent);
    setup.on_start(std::bind_front(&CertificateJob::start, job));
    declare_job(setup, agent, Job::Certificate, {.timeout = 4min, .first_retry = 2s, .longest_retry = 10min},
                std::bind_front(&CertificateJob::run, job));
  }
}

}  // namespace nodeagent
