#pragma once

#include "api/rest_mapper.hpp"
#include "bridge/instance.hpp"
#include "config/config.hpp"
#include "json/object.hpp"
#include "plan/manifest_files.hpp"
#include "plan/source.hpp"

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// The kinds of one plan: those that the cluster serves, and those that the CRDs of the plugins and of the
/// files would add. This class is thread-safe.
class Kinds final : public api::RestMapper {
 public:
  /// All arguments must outlive this.
  Kinds(Source& source, const config::Config& config, std::list<bridge::Instance>& plugins,
        const std::vector<Manifest>& files);

  /// Makes a CRD that a file or a plugin would write take effect. It does nothing for any other object.
  void add_if_crd(const Json& object);

  std::shared_ptr<const api::Resource> resolve(std::string_view api_version, std::string_view kind,
                                               const os::CancelScope& scope) override;
  /// This does nothing, because a plan sees each kind as it first found it.
  void forget(std::string_view /*api_version*/) override {}

  /// Returns the resource with that plural, if its kind has been resolved or a CRD defines it, or else null.
  std::shared_ptr<const api::Resource> find_by_plural(std::string_view api_version, std::string_view plural,
                                                      const os::CancelScope& scope);

  /// Returns whether the cluster can have objects of a resource that `resolve` has returned.
  [[nodiscard]] bool is_installed(const api::Resource& resource) const;
  /// Returns the names of the CRDs that have been resolved, and that the cluster lacks.
  [[nodiscard]] std::set<std::string> missing_crds() const;

  /// Returns the OpenAPI schema that a custom resource would be stored with, or null if it is not known.
  const Json& schema_of(const api::Resource& resource, const os::CancelScope& scope);

  /// Returns an object in another apiVersion. If no plugin converts its kind, only `apiVersion` changes.
  [[nodiscard]] json::ObjectPtr convert(const json::ObjectPtr& object, std::string_view api_version) const;

 private:
  std::shared_ptr<const api::Resource> resolve_unserved(std::string_view api_version, std::string_view kind,
                                                        const os::CancelScope& scope);
  [[nodiscard]] std::shared_ptr<const api::Resource> guess(std::string_view api_version,
                                                           std::string_view kind) const;
  void check_spelling(const api::Resource& resource) const;
  [[nodiscard]] Json added_crd(std::string_view group, std::string_view kind) const;
  [[nodiscard]] Json crd_of_plugins(std::string_view group, std::string_view kind) const;
  Json effective_crd(const api::Resource& resource, const os::CancelScope& scope);

  Source& source_;
  const config::Config& config_;
  std::list<bridge::Instance>& plugins_;
  const std::vector<Manifest>& files_;

  mutable std::mutex mutex_;
  // The keys of this map and of `schemas_` are "APIVERSION KIND".
  std::map<std::string, std::shared_ptr<const api::Resource>> resources_;
  std::set<std::string> missing_crds_;
  std::vector<Json> added_crds_;
  // This is held while a schema is looked for, so that each large CRD is read only once.
  std::mutex schema_mutex_;
  std::map<std::string, Json> schemas_;
};

}  // namespace davit::plan
