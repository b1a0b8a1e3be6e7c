#include "certs/keyring.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::certs {
namespace {

net::CertificateFacts facts(const net::KeyPair& pair) {
  return net::inspect_certificates(pair.certificate).front();
}

Time expiry(const net::KeyPair& pair) {
  return facts(pair).validity.until;
}

class Advance {
 public:
  Advance(Keyring& keyring, const Circumstances& circumstances, const registration::Lifetimes& lifetimes)
      : ring_(keyring), known_(circumstances), lifetimes_(lifetimes) {}

  void repair_authorities() {
    if (!can_issue(ring_.successor)) ring_.successor = {};
    if (!can_issue(ring_.issuer)) {
      ring_.issuer = new_authority();
      ring_.successor = {};
      ring_.authorities = ring_.authorities.unexpired(known_.now);
    }
    trust(registration::Bundle(ring_.issuer.certificate));
    trust(registration::Bundle(ring_.successor.certificate));
    if (ring_.is_recovering()) {
      // The lost Secret's authorities survive only in the bundles, and in the replicas that rely on them.
      trust(known_.published.merged().unexpired(known_.now));
      trust(known_.relied_on.unexpired(known_.now));
    }
  }

  void rotate() {
    const bool published = known_.published.all_include(ring_.authorities);
    switch (ring_.phase) {
      case Phase::Steady:
        if (expiry(ring_.issuer) - known_.now >= lifetimes_.leaf) break;
        ring_.successor = new_authority();
        trust(registration::Bundle(ring_.successor.certificate));
        break;
      case Phase::Publishing:
        if (published && ring_.authorities.size() == 1) {
          enter(Phase::Steady);
        } else if (published) {
          enter(Phase::Settling, known_.now + lifetimes_.settle);
        }
        break;
      case Phase::Settling:
        if (published && known_.now >= ring_.phase_ends) change_over();
        break;
      case Phase::Retiring:
        if (known_.now < ring_.phase_ends) break;
        ring_.authorities = registration::Bundle(ring_.issuer.certificate);
        ring_.successor = {};
        enter(Phase::Steady);
        break;
    }
  }

  void renew_leaf() {
    const Time limit = expiry(ring_.issuer);
    std::set<std::string> names;
    if (!ring_.leaf.empty()) {
      const net::CertificateFacts leaf = facts(ring_.leaf);
      const Time until = leaf.validity.until;
      const bool due = until - known_.now < lifetimes_.renew_ahead && until < limit;
      if (!due && leaf.lists(known_.server_name) && net::is_signed_by(leaf.pem, ring_.issuer.certificate))
        return;
      // Names are never dropped, so replicas that go by different ones come to agree.
      names = leaf.names;
      names.erase("");
    }
    names.insert(known_.server_name);
    ring_.leaf =
        net::issue_leaf(ring_.issuer, names,
                        {known_.now - lifetimes_.backdate, std::min(known_.now + lifetimes_.leaf, limit)});
  }

 private:
  [[nodiscard]] bool can_issue(const net::KeyPair& pair) const {
    return !pair.empty() && facts(pair).authority && expiry(pair) > known_.now;
  }

  [[nodiscard]] net::KeyPair new_authority() const {
    return net::issue_authority(concat("davit ", known_.host),
                                {known_.now - lifetimes_.backdate, known_.now + lifetimes_.authority});
  }

  void enter(Phase phase, Time ends = {}) {
    ring_.phase = phase;
    ring_.phase_ends = ends;
  }

  void trust(const registration::Bundle& more) {
    if (ring_.authorities.includes(more)) return;
    ring_.authorities.add(more);
    enter(Phase::Publishing);
  }

  void change_over() {
    // A replica that is cut off from the API server serves the old leaf until that expires.
    const bool old_leaf_known = !ring_.successor.empty() && !ring_.leaf.empty();
    enter(Phase::Retiring, old_leaf_known ? expiry(ring_.leaf) : known_.now + lifetimes_.overlap);
    if (!ring_.successor.empty()) ring_.issuer = std::exchange(ring_.successor, {});
  }

  Keyring& ring_;
  const Circumstances& known_;
  const registration::Lifetimes& lifetimes_;
};

}  // namespace

bool Keyring::can_serve(std::string_view name, Time at) const {
  return !leaf.empty() && facts(leaf).lists(name) && expiry(leaf) > at;
}

Keyring advance(Keyring keyring, const Circumstances& circumstances,
                const registration::Lifetimes& lifetimes) {
  Advance steps(keyring, circumstances, lifetimes);
  steps.repair_authorities();
  steps.rotate();
  steps.renew_leaf();
  return keyring;
}

}  // namespace davit::certs
