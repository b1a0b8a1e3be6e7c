#include "certs/cert_set.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::certs {
namespace {

net::CertificateInfo info_of(const net::KeyPair& pair) {
  return net::inspect_certificates(pair.certificate).front();
}

Time expiry(const net::KeyPair& pair) {
  return info_of(pair).validity.until;
}

class RotationStep {
 public:
  RotationStep(CertSet& cert_set, const RotationInput& input, const registration::Lifetimes& lifetimes)
      : set_(cert_set), input_(input), lifetimes_(lifetimes) {}

  void repair_cas() {
    if (!can_issue(set_.next_ca)) set_.next_ca = {};
    if (!can_issue(set_.issuer)) {
      set_.issuer = new_ca();
      set_.next_ca = {};
      set_.ca_certs = set_.ca_certs.unexpired(input_.now);
    }
    trust(registration::CABundle(set_.issuer.certificate));
    trust(registration::CABundle(set_.next_ca.certificate));
    if (set_.is_recovering()) {
      // The CAs of a lost Secret survive only in the published bundles, and in the replicas that still use
      // them.
      trust(input_.published.merged().unexpired(input_.now));
      trust(input_.current_ca.unexpired(input_.now));
    }
  }

  void rotate() {
    const bool published = input_.published.all_include(set_.ca_certs);
    switch (set_.phase) {
      case Phase::Steady:
        if (expiry(set_.issuer) - input_.now >= lifetimes_.serving) break;
        set_.next_ca = new_ca();
        trust(registration::CABundle(set_.next_ca.certificate));
        break;
      case Phase::Publishing:
        if (published && set_.ca_certs.size() == 1) {
          enter(Phase::Steady);
        } else if (published) {
          enter(Phase::Settling, input_.now + lifetimes_.settle);
        }
        break;
      case Phase::Settling:
        if (published && input_.now >= set_.phase_ends) promote_next_ca();
        break;
      case Phase::Retiring:
        if (input_.now < set_.phase_ends) break;
        set_.ca_certs = registration::CABundle(set_.issuer.certificate);
        set_.next_ca = {};
        enter(Phase::Steady);
        break;
    }
  }

  void renew_serving_cert() {
    const Time limit = expiry(set_.issuer);
    std::set<std::string> names;
    if (!set_.serving.empty()) {
      const net::CertificateInfo serving = info_of(set_.serving);
      const Time until = serving.validity.until;
      const bool due = until - input_.now < lifetimes_.renew_ahead && until < limit;
      if (!due && serving.lists(input_.server_name) &&
          net::is_signed_by(serving.pem, set_.issuer.certificate))
        return;
      // SANs are never removed, so that replicas with different Service names or URLs converge on one
      // certificate.
      names = serving.names;
      names.erase("");
    }
    names.insert(input_.server_name);
    set_.serving = net::issue_serving_cert(
        set_.issuer, names,
        {input_.now - lifetimes_.backdate, std::min(input_.now + lifetimes_.serving, limit)});
  }

 private:
  [[nodiscard]] bool can_issue(const net::KeyPair& pair) const {
    return !pair.empty() && info_of(pair).is_ca && expiry(pair) > input_.now;
  }

  [[nodiscard]] net::KeyPair new_ca() const {
    return net::issue_ca(concat("davit ", input_.host),
                         {input_.now - lifetimes_.backdate, input_.now + lifetimes_.ca});
  }

  void enter(Phase phase, Time ends = {}) {
    set_.phase = phase;
    set_.phase_ends = ends;
  }

  void trust(const registration::CABundle& more) {
    if (set_.ca_certs.includes(more)) return;
    set_.ca_certs.add(more);
    enter(Phase::Publishing);
  }

  void promote_next_ca() {
    // A replica that cannot reach the API server serves the old certificate until that expires, so the old CA
    // stays trusted until then.
    const bool old_cert_known = !set_.next_ca.empty() && !set_.serving.empty();
    enter(Phase::Retiring, old_cert_known ? expiry(set_.serving) : input_.now + lifetimes_.overlap);
    if (!set_.next_ca.empty()) set_.issuer = std::exchange(set_.next_ca, {});
  }

  CertSet& set_;
  const RotationInput& input_;
  const registration::Lifetimes& lifetimes_;
};

}  // namespace

bool CertSet::can_serve(std::string_view name, Time at) const {
  return !serving.empty() && info_of(serving).lists(name) && expiry(serving) > at;
}

CertSet advance(CertSet cert_set, const RotationInput& input, const registration::Lifetimes& lifetimes) {
  RotationStep steps(cert_set, input, lifetimes);
  steps.repair_cas();
  steps.rotate();
  steps.renew_serving_cert();
  return cert_set;
}

}  // namespace davit::certs
