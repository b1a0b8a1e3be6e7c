#include "registration/bundle.hpp"

#include "net/x509.hpp"

#include <davit/error.hpp>

#include <algorithm>

namespace davit::registration {

Bundle::Bundle(std::string_view pem) {
  try {
    for (const auto& each : net::inspect_certificates(pem)) expiries_.emplace(each.pem, each.validity.until);
  } catch (const Error&) {
    expiries_.clear();
  }
}

std::string Bundle::pem() const {
  std::string text;
  for (const auto& [certificate, expiry] : expiries_) text += certificate;
  return text;
}

bool Bundle::includes(const Bundle& other) const {
  return std::ranges::includes(expiries_, other.expiries_);
}

Bundle Bundle::unexpired(Time at) const {
  Bundle rest = *this;
  std::erase_if(rest.expiries_, [&](const auto& entry) { return entry.second <= at; });
  return rest;
}

void Bundle::add(const Bundle& other) {
  expiries_.insert(other.expiries_.begin(), other.expiries_.end());
}

bool Published::all_include(const Bundle& authorities) const {
  return complete &&
         std::ranges::all_of(bundles, [&](const Bundle& each) { return each.includes(authorities); });
}

Bundle Published::merged() const {
  Bundle all;
  for (const Bundle& each : bundles) all.add(each);
  return all;
}

}  // namespace davit::registration
