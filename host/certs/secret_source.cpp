#include "api/identity.hpp"
#include "certs/cert_set.hpp"
#include "certs/certificate_source.hpp"
#include "client/named_object.hpp"
#include "client/owner_ref_setter.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::certs {
namespace {

class SecretSource final : public CertificateSource {
 public:
  SecretSource(const registration::RotatorDeps& deps, InstallCert install)
      : deps_(deps),
        install_(std::move(install)),
        name_(webhook::server_name(deps_.webhook_set)),
        lifetimes_(deps_.options.lifetimes),
        secret_(deps_.client, {"", "v1", "Secret", "secrets"}, deps_.webhook_set.own_namespace,
                webhook::secret_name(deps_.webhook_set)),
        watch_(secret_.watch(deps_.caches, {"type"}, [this](const cache::Change&) { deps_.trigger(); })) {
    if (!deps_.options.registers) lifetimes_.settle = lifetimes_.overlap;
  }

  os::Duration refresh(const registration::PublishedBundles& published,
                       const os::CancelScope& scope) override {
    ca_certs_.reset();
    // The Secret is read from the API server, and after the bundles were, so that a `caBundle` is never
    // replaced with an older one.
    const Json secret = secret_.read(scope);
    if (!secret.is_null() && !api::belongs_to_host(secret, deps_.webhook_set.host)) {
      throw Error(Code::Failed,
                  concat(secret_.title(), " lacks the label davit/host=", deps_.webhook_set.host,
                         ", so it is left alone; delete it, or give that label to it"));
    }
    const Time now = deps_.options.clock();
    const CertSet stored = read_cert_set(secret);
    if (has_later_format(secret)) {
      follow_later_release(stored, now);
      return deps_.options.timing.check_secret;
    }

    const bool still_unsaved = unsaved_ && unsaved_over_ == secret["metadata"]["resourceVersion"];
    const CertSet wanted = advance(still_unsaved ? *unsaved_ : stored,
                                   {now, deps_.webhook_set.host, name_, published, current_ca_}, lifetimes_);
    if (wanted != stored) {
      // Serve the stored certificate first, in case the write keeps failing.
      if (stored.can_serve(name_, now) && !stored.ca_certs.empty()) adopt(stored, now);
      save(wanted, secret, now, scope);
    }
    unsaved_.reset();
    adopt(wanted, now);
    const os::Duration usual = deps_.options.timing.check_secret;
    if (wanted.phase_ends <= now) return usual;
    return std::min(std::chrono::ceil<Time::duration>(usual), wanted.phase_ends - now);
  }

  [[nodiscard]] std::optional<registration::CABundle> ca_certs() const override { return ca_certs_; }

 private:
  void follow_later_release(const CertSet& stored, Time now) {
    if (!stored.can_serve(name_, now) || stored.ca_certs.empty()) {
      throw Error(Code::Failed, concat(secret_.title(),
                                       " was written by a later release, and has no valid certificate for ",
                                       name_, "; upgrade, or delete it"));
    }
    adopt({.serving = stored.serving, .ca_certs = stored.ca_certs}, now);
  }

  void save(const CertSet& cert_set, Json secret, Time now, const os::CancelScope& scope) {
    const Json version = secret["metadata"]["resourceVersion"];
    if (secret.is_null()) secret = secret_.blank().set("type", "kubernetes.io/tls");
    write_cert_set(cert_set, secret);
    deps_.owner_setter.mark(secret, scope);
    try {
      secret_.save(secret, scope);
    } catch (const Error& error) {
      // A 500 may mean that the API server could not call this host's own webhook, for lack of this very
      // certificate. So serve it although it is not saved.
      if (error.http_code() == 500 && (unsaved_ || !served_.can_serve(name_, now))) {
        unsaved_ = cert_set;
        unsaved_over_ = version;
        adopt(cert_set, now);
      }
      throw;
    }
    log::info("saved the webhook certificates",
              {{"object", secret_.title()}, {"phase", phase_name(cert_set.phase)}});
  }

  void adopt(const CertSet& cert_set, Time now) {
    registration::CABundle issuer(cert_set.issuer.certificate);
    const bool too_soon = cert_set.is_recovering() && issuer != current_ca_ && served_.can_serve(name_, now);
    if (!too_soon && cert_set.serving != served_.serving) {
      install_(cert_set.serving);
      served_.serving = cert_set.serving;
      current_ca_ = std::move(issuer);
    }
    ca_certs_ = cert_set.ca_certs;
  }

  const registration::RotatorDeps& deps_;
  const InstallCert install_;
  const std::string name_;
  registration::Lifetimes lifetimes_;
  const client::NamedObject secret_;
  CertSet served_;  // Only `serving` is set.
  registration::CABundle current_ca_;
  std::optional<registration::CABundle> ca_certs_;
  // A set that is being served although writing it failed, and the resourceVersion of the Secret that it was
  // to replace.
  std::optional<CertSet> unsaved_;
  Json unsaved_over_;
  client::NamedObject::Watch watch_;
};

}  // namespace

std::unique_ptr<CertificateSource> make_secret_source(const registration::RotatorDeps& deps,
                                                      CertificateSource::InstallCert install) {
  return std::make_unique<SecretSource>(deps, std::move(install));
}

}  // namespace davit::certs
