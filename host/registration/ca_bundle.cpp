#include "registration/ca_bundle.hpp"

#include "net/x509.hpp"

#include <davit/error.hpp>

#include <algorithm>

namespace davit::registration {

CABundle::CABundle(std::string_view pem) {
  try {
    for (const auto& each : net::inspect_certificates(pem)) expiries_.emplace(each.pem, each.validity.until);
  } catch (const Error&) {
    expiries_.clear();
  }
}

std::string CABundle::pem() const {
  std::string text;
  for (const auto& [certificate, expiry] : expiries_) text += certificate;
  return text;
}

bool CABundle::includes(const CABundle& other) const {
  return std::ranges::includes(expiries_, other.expiries_);
}

CABundle CABundle::unexpired(Time at) const {
  CABundle rest = *this;
  std::erase_if(rest.expiries_, [&](const auto& entry) { return entry.second <= at; });
  return rest;
}

void CABundle::add(const CABundle& other) {
  expiries_.insert(other.expiries_.begin(), other.expiries_.end());
}

bool PublishedBundles::all_include(const CABundle& ca_certs) const {
  return complete &&
         std::ranges::all_of(bundles, [&](const CABundle& each) { return each.includes(ca_certs); });
}

CABundle PublishedBundles::merged() const {
  CABundle all;
  for (const CABundle& each : bundles) all.add(each);
  return all;
}

}  // namespace davit::registration
