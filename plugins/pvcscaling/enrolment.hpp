// Which claims an inspector looks after, and through which Pods.
#pragma once

#include "caches.hpp"
#include "names.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace pvcscaling {

/// A Pod that has not finished, and uses enrolled claims.
struct Holder {
  davit::Object pod;
  std::string ip;
  std::string node;
  bool has_sidecar = false;
  /// The names of all its claims.
  std::vector<std::string> claims;
};

struct Enrolled {
  /// Oldest first. The annotations of that one apply.
  std::vector<std::shared_ptr<const Holder>> holders;
  /// An older inspector that enrols the claim too, or nothing.
  std::string rival;
};

using Enrolment = std::map<davit::Key, Enrolled>;

/// Reads only caches.
Enrolment enrol(const davit::Context& ctx, const Caches& caches, const davit::Object& inspector);

// For the indexes of Pods. Every Pod of the cluster passes through these, so most are not even parsed.
std::vector<davit::Key> inspectors_of(const davit::Object& pod);
std::vector<davit::Key> claims_of(const davit::Object& pod);

}  // namespace pvcscaling
