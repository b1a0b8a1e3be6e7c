#include "nodeagent/credentials/certificate.hpp"

#include "nodeagent/base/path.hpp"
#include "nodeagent/credentials/authentication.hpp"
#include "nodeagent/credentials/files.hpp"
#include "nodeagent/credentials/renewal.hpp"
#include "nodeagent/credentials/writer.hpp"

#include <sys/auxv.h>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view machine_name_path = "/var/lib/gardener-node-agent/machine-name";
constexpr std::string_view last_renewal_path = "/var/lib/gardener-node-agent/davit-last-renewal.json";
constexpr std::chrono::milliseconds csr_poll_interval = 2s;
constexpr int authentication_tries = 3;

/// Returns an ID that stays the same when the plugin is reloaded, and that no other process has. The kernel
/// gives each program these random bytes when it starts.
std::string this_process() {
  return sha256(
      {reinterpret_cast<const char*>(::getauxval(AT_RANDOM)), 16});  // NOLINT(performance-no-int-to-ptr)
}

LastRenewal last_renewal(const NodeContext& node) {
  return LastRenewal::parse(node.root.read(last_renewal_path, max_small_file_bytes).value_or(""));
}

/// One attempt to renew the certificate, with one key and one CSR.
class Renewal {
 public:
  explicit Renewal(NodeContext& node)
      : node_(node),
        subject_(agent_subject(read_required(node.root, machine_name_path))),
        request_(make_certificate_request(subject_)),
        csr_(make_csr(request_.request)),
        name_(csr_["metadata"]["name"].as_string()) {}

  /// If `old` is given, only that certificate is replaced.
  void run(const CertificateInfo* old) {
    // No CSR is created for a certificate that could not be checked.
    require_reachable(node_.ctx, with_current_ca().connection(file_reader(node_.root)));
    try {
      node_.ctx.create(csr_);
      const std::string certificate = await_certificate();
      check_issued(certificate, request_.key, subject_);
      install(certificate, old);
    } catch (const Error& error) {
      throw error.within(concat("the CertificateSigningRequest ", name_));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Kubeconfig with_current_ca() const {
    Kubeconfig kubeconfig = read_kubeconfig(node_, node_.settings.kubeconfig_file);
    if (!node_.settings.agent.ca_file.empty()) kubeconfig.embed_authorities(read_ca_bundle(node_));
    return kubeconfig;
  }

  void pause(std::chrono::milliseconds duration) {
    if (!node_.ctx.sleep(duration)) throw Error(Code::Cancelled, "the wait was cancelled");
  }

  // Gardener's authorizer allows no watch of a CSR, so it is polled.
  std::string await_certificate() {
    std::string last_failure;
    for (auto delay = 250ms; Clock::now() < deadline_; delay = std::min(2 * delay, csr_poll_interval)) {
      pause(delay);
      std::optional<davit::Object> csr;
      try {
        csr = node_.ctx.fetch(csr_kind, {.name = name_});
        last_failure.clear();
      } catch (const Error& error) {
        if (error.http_code() == 401 || error.http_code() == 403) throw;
        last_failure = concat(": ", error.what());
        continue;
      }
      if (!csr) throw Error(Code::Failed, "it was deleted");
      if (std::optional<std::string> certificate = issued_certificate(csr->json())) return *certificate;
    }
    throw Error(Code::Failed, concat("it was not approved and issued within 3m", last_failure));
  }

  // The API server's clock may be behind the signer's, so a certificate that is not valid yet gets more
  // tries.
  void await_authentication(const Connection& connection, davit::Time not_before) {
    const std::string own_path = concat("/apis/", csr_kind.api_version, "/", csr_kind.plural, "/", name_);
    for (int tries = 1;; pause(csr_poll_interval)) {
      try {
        return require_authenticated(node_.ctx, connection, own_path);
      } catch (const Error& error) {
        if (davit::now() >= not_before) ++tries;
        if (tries > authentication_tries || Clock::now() >= deadline_)
          throw error.within("its certificate does not authenticate");
      }
    }
  }

  void install(const std::string& certificate, const CertificateInfo* old) {
    const CertificateInfo info = read_certificate(certificate);
    static std::timed_mutex mutex;
    const JobWriter writer(node_, Job::Certificate, mutex);
    if (old && installed_certificate(node_).fingerprint != old->fingerprint) return;

    // The files are read again, because they may have changed during the wait.
    Kubeconfig kubeconfig = with_current_ca();
    kubeconfig.embed_client(certificate, request_.key);
    await_authentication(kubeconfig.connection(file_reader(node_.root)), info.not_before);

    const std::string& path = node_.settings.kubeconfig_file;
    writer.root.remove_temp_files(parent_of(path));
    writer.root.write(last_renewal_path, LastRenewal{info.fingerprint, davit::now(), this_process()}.text(),
                      0600);
    writer.root.write(path, kubeconfig.text(), 0600);
    node_.ctx.info("renewed the client certificate", {{"expires", davit::format_time(info.not_after)}});
  }

  NodeContext& node_;
  const Clock::time_point deadline_ = Clock::now() + 3min;
  const Subject subject_;
  const CertificateRequest request_;
  const Json csr_;
  const std::string name_;
};

}  // namespace

void allow_certificate_requests(davit::Setup& setup) {
  setup.allow(csr_kind, {"create", "get"});
}

void renew_certificate(NodeContext& node) {
  Renewal(node).run(nullptr);
}

void replace_certificate(NodeContext& node, const CertificateInfo& old) {
  Renewal(node).run(&old);
}

CertificateInfo installed_certificate(const NodeContext& node) {
  const std::string& path = node.settings.kubeconfig_file;
  const std::string certificate = read_kubeconfig(node, path).certificate(file_reader(node.root));
  try {
    return read_certificate(certificate);
  } catch (const Error& error) {
    throw error.within(concat(path, ": the current user's client certificate"));
  }
}

davit::Time renewal_time(const NodeContext& node, const CertificateInfo& certificate) {
  return renewal_time(certificate, last_renewal(node), davit::now());
}

bool has_unused_certificate(const NodeContext& node) {
  const LastRenewal last = last_renewal(node);
  return last.process == this_process() && last.fingerprint == installed_certificate(node).fingerprint;
}

}  // namespace nodeagent
