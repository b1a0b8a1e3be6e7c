#include "api/identity.hpp"
#include "certs/certificate_source.hpp"
#include "certs/keyring.hpp"
#include "client/named_object.hpp"
#include "client/ownership.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::certs {
namespace {

class SecretSource final : public CertificateSource {
 public:
  SecretSource(const registration::Surroundings& surroundings, Offer offer)
      : around_(surroundings),
        offer_(std::move(offer)),
        name_(webhook::server_name(around_.registration)),
        lifetimes_(around_.options.lifetimes),
        secret_(around_.client, {"", "v1", "Secret", "secrets"}, around_.registration.own_namespace,
                webhook::secret_name(around_.registration)),
        watch_(secret_.watch(around_.caches, {"type"}, [this](const cache::Change&) { around_.wake(); })) {
    if (!around_.options.registers) lifetimes_.settle = lifetimes_.overlap;
  }

  os::Duration refresh(const registration::Published& published, const os::CancelScope& scope) override {
    authorities_.reset();
    // Read afresh, and after the bundles were, so that what is published is never older than what is there.
    const Json secret = secret_.read(scope);
    if (!secret.is_null() && !api::belongs_to_host(secret, around_.registration.host)) {
      throw Error(Code::Failed,
                  concat(secret_.title(), " lacks the label davit/host=", around_.registration.host,
                         ", so it is left alone; delete it, or give that label to it"));
    }
    const Time now = around_.options.clock();
    const Keyring stored = read_keyring(secret);
    if (has_later_format(secret)) {
      follow_later_release(stored, now);
      return around_.options.timing.check_secret;
    }

    const bool still_unsaved = unsaved_ && unsaved_over_ == secret["metadata"]["resourceVersion"];
    const Keyring wanted =
        advance(still_unsaved ? *unsaved_ : stored,
                {now, around_.registration.host, name_, published, relied_on_}, lifetimes_);
    if (wanted != stored) {
      // A write that keeps failing must not keep a good certificate from being served.
      if (stored.can_serve(name_, now) && !stored.authorities.empty()) adopt(stored, now);
      save(wanted, secret, now, scope);
    }
    unsaved_.reset();
    adopt(wanted, now);
    const os::Duration usual = around_.options.timing.check_secret;
    if (wanted.phase_ends <= now) return usual;
    return std::min(std::chrono::ceil<Time::duration>(usual), wanted.phase_ends - now);
  }

  [[nodiscard]] std::optional<registration::Bundle> authorities() const override { return authorities_; }

 private:
  void follow_later_release(const Keyring& stored, Time now) {
    if (!stored.can_serve(name_, now) || stored.authorities.empty()) {
      throw Error(Code::Failed, concat(secret_.title(),
                                       " was written by a later release, and has no valid certificate for ",
                                       name_, "; upgrade, or delete it"));
    }
    adopt({.leaf = stored.leaf, .authorities = stored.authorities}, now);
  }

  void save(const Keyring& keyring, Json secret, Time now, const os::CancelScope& scope) {
    const Json version = secret["metadata"]["resourceVersion"];
    if (secret.is_null()) secret = secret_.blank().set("type", "kubernetes.io/tls");
    write_keyring(keyring, secret);
    around_.ownership.mark(secret, scope);
    try {
      secret_.save(secret, scope);
    } catch (const Error& error) {
      // The webhook that could not be called may be ours, for want of this very certificate.
      if (error.http_code() == 500 && (unsaved_ || !served_.can_serve(name_, now))) {
        unsaved_ = keyring;
        unsaved_over_ = version;
        adopt(keyring, now);
      }
      throw;
    }
    log::info("saved the webhook certificates",
              {{"object", secret_.title()}, {"phase", phase_name(keyring.phase)}});
  }

  void adopt(const Keyring& keyring, Time now) {
    registration::Bundle issuer(keyring.issuer.certificate);
    const bool too_soon = keyring.is_recovering() && issuer != relied_on_ && served_.can_serve(name_, now);
    if (!too_soon && keyring.leaf != served_.leaf) {
      offer_(keyring.leaf);
      served_.leaf = keyring.leaf;
      relied_on_ = std::move(issuer);
    }
    authorities_ = keyring.authorities;
  }

  const registration::Surroundings& around_;
  const Offer offer_;
  const std::string name_;
  registration::Lifetimes lifetimes_;
  const client::NamedObject secret_;
  Keyring served_;  // Only its leaf.
  registration::Bundle relied_on_;
  std::optional<registration::Bundle> authorities_;
  // In service, though it could not be written over that version of the Secret.
  std::optional<Keyring> unsaved_;
  Json unsaved_over_;
  client::NamedObject::Watch watch_;
};

}  // namespace

std::unique_ptr<CertificateSource> make_secret_source(const registration::Surroundings& surroundings,
                                                      CertificateSource::Offer offer) {
  return std::make_unique<SecretSource>(surroundings, std::move(offer));
}

}  // namespace davit::certs
