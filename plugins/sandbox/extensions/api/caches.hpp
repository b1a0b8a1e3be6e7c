#pragma once

#include <davit/context.hpp>
#include <davit/text.hpp>

namespace sandbox {

struct ExtensionCaches {
  davit::Cache sandboxes;
  davit::Cache pods;
  davit::Cache templates;
  davit::Cache pools;
  davit::Cache claims;
  davit::Cache policies;
  /// Indexes the Sandboxes that have a pool's label and no controller, by "NAMESPACE/HASH" of the pool's
  /// name.
  davit::Index orphans;
  // The keys of these three indexes are "NAMESPACE/HASH", with the hash of a template's name.
  davit::Index templates_by_hash;
  davit::Index policies_by_hash;
  davit::Index sandboxes_by_hash;
};

inline std::string hash_key(std::string_view ns, std::string_view hash) {
  return davit::concat(ns, "/", hash);
}

/// Returns the key of the object that a reference in the spec, such as `warmPoolRef`, names.
inline davit::Key referenced(const davit::Object& object, std::string_view field) {
  return {std::string(object.ns()), std::string(object["spec"][field]["name"].as_string())};
}

}  // namespace sandbox
