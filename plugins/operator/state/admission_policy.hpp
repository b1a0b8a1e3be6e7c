/// Tells the Movies and Plays whose author was checked from those that were stored with no check.
///
/// The webhooks go when the plugin is turned off, but the CRDs stay. So the plugin creates a
/// ValidatingAdmissionPolicy, which stays too, and by which the API server itself refuses whoever may not
/// create the Jobs. The mutating webhook then puts a mark on what it sees. The mark is derived from the
/// policy's UID, so it could not be guessed before the policy existed, and from then on the policy guards it.
#pragma once

#include <davit/context.hpp>
#include <davit/setup.hpp>

#include <string>

namespace kuberik {

/// CEL expressions about a request for a Movie or a Play, which the policy and the webhooks share.
namespace cel {
/// Whether it creates the object, changes its spec, or gives it another mark.
std::string needs_admission();
std::string may_create_jobs();
/// True as well if the object has no PVC templates.
std::string may_create_pvcs();
}  // namespace cel

class AdmissionPolicy {
 public:
  AdmissionPolicy() = default;
  /// Declares the caches and the RBAC rules.
  explicit AdmissionPolicy(davit::Setup& setup);

  /// Makes a controller wait until the caches are synced.
  void add_caches_to(davit::ControllerSetup& controller) const;

  /// The value for `annotations::admitted`. This creates the policy and its binding if they are missing.
  [[nodiscard]] std::string mark(davit::Context& ctx) const;
  /// Whether the object has that mark. A mark that differs is checked against the API server.
  [[nodiscard]] bool has_valid_mark(davit::Context& ctx, const davit::Object& object) const;

 private:
  davit::Cache policies_;
  davit::Cache bindings_;
};

}  // namespace kuberik
