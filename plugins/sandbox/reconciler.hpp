#pragma once

#include "children.hpp"
#include "notes.hpp"

#include <davit/context.hpp>
#include <davit/per_object.hpp>
#include <davit/result.hpp>

#include <string>
#include <utility>

namespace sandbox {

/// Gives each Sandbox its children, and reports on them in its status.
class Reconciler {
 public:
  Reconciler(Caches caches, Profiles profiles, std::string cluster_domain)
      : caches_(caches), profiles_(std::move(profiles)), cluster_domain_(std::move(cluster_domain)) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  davit::Result run(davit::Context& ctx, const davit::Object& sandbox, Notes& notes) const;
  davit::Result expire(davit::Context& ctx, const davit::Object& sandbox, Notes& notes) const;

  const Caches caches_;
  const Profiles profiles_;
  const std::string cluster_domain_;
  davit::PerObject<Notes> notes_;
};

}  // namespace sandbox
