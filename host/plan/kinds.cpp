#include "plan/kinds.hpp"

#include "api/identity.hpp"
#include "bridge/callbacks.hpp"
#include "client/named_object.hpp"
#include "plan/builtin_kinds.hpp"

#include <davit/error.hpp>
#include <davit/kind.hpp>
#include <davit/text.hpp>

namespace davit::plan {
namespace {

using Field = json::Object::Field;

std::string crd_name_of(const api::Resource& resource) {
  return concat(resource.plural, ".", resource.group);
}

bool defines(const Json& crd, std::string_view group, std::string_view kind) {
  return crd["spec"]["group"] == group && crd["spec"]["names"]["kind"] == kind;
}

// Returns the entry of `spec.versions` with that name, or null if the CRD does not serve it.
const Json& served_version(const Json& crd, std::string_view name) {
  static const Json none;
  for (const Json& version : crd["spec"]["versions"].items()) {
    if (version["name"] == name && version["served"].as_bool()) return version;
  }
  return none;
}

std::shared_ptr<const api::Resource> resource_of(const Json& crd, std::string_view version) {
  const Json& served = served_version(crd, version);
  if (served.is_null()) return nullptr;
  const Json& spec = crd["spec"];
  return std::make_shared<const api::Resource>(
      api::Resource{.group = std::string(spec["group"].as_string()),
                    .version = std::string(version),
                    .kind = std::string(spec["names"]["kind"].as_string()),
                    .plural = std::string(spec["names"]["plural"].as_string()),
                    .namespaced = spec["scope"] != "Cluster",
                    .has_status = served["subresources"].contains("status")});
}

}  // namespace

Kinds::Kinds(Source& source, const config::Config& config, std::list<bridge::Instance>& plugins,
             const std::vector<Manifest>& files)
    : source_(source), config_(config), plugins_(plugins), files_(files) {
  for (const Manifest& manifest : files) add_if_crd(manifest.object);
}

void Kinds::add_if_crd(const Json& object) {
  const api::Resource crds = client::crd_resource();
  if (object["apiVersion"] != crds.api_version() || object["kind"] != crds.kind) return;
  const std::scoped_lock lock(mutex_);
  added_crds_.push_back(object);
}

std::shared_ptr<const api::Resource> Kinds::resolve(std::string_view api_version, std::string_view kind,
                                                    const os::CancelScope& scope) {
  const std::string key = concat(api_version, " ", kind);
  std::unique_lock lock(mutex_);
  if (const auto known = resources_.find(key); known != resources_.end()) return known->second;
  lock.unlock();
  std::shared_ptr<const api::Resource> resource = source_.discover(api_version, kind, scope);
  if (!resource) resource = resolve_unserved(api_version, kind, scope);
  if (source_.is_offline()) check_spelling(*resource);
  lock.lock();
  return resources_.try_emplace(key, std::move(resource)).first->second;
}

std::shared_ptr<const api::Resource> Kinds::resolve_unserved(std::string_view api_version,
                                                             std::string_view kind,
                                                             const os::CancelScope& scope) {
  const std::string_view group = group_of(api_version);
  // An older CRD has objects that the plan cannot read, so that must not count as having none.
  if (const auto others = source_.versions_of(group, kind, scope); !others.empty()) {
    throw Error(Code::NoSuchKind, concat("the API server serves the kind ", quote(kind), " only in ",
                                         join(others, " and "), ", and not in ", api_version));
  }
  Json crd = added_crd(group, kind);
  if (crd.is_null()) crd = crd_of_plugins(group, kind);
  const auto resource = crd.is_null() && source_.is_offline() ? guess(api_version, kind)
                                                              : resource_of(crd, version_of(api_version));
  if (!resource) {
    throw Error(Code::NoSuchKind,
                concat("no CRD that is installed, or in the plugins or files, serves the kind ", quote(kind),
                       " in ", quote(api_version)));
  }
  const std::scoped_lock lock(mutex_);
  missing_crds_.insert(crd_name_of(*resource));
  return resource;
}

// With no cluster and no CRD, a kind exists if a plugin watches it or if a file has an object of it.
std::shared_ptr<const api::Resource> Kinds::guess(std::string_view api_version, std::string_view kind) const {
  api::Resource resource = guess_resource(api_version, kind);
  for (const bridge::Instance& plugin : plugins_) {
    for (const bridge::Declarations::Cache& cache : plugin.declarations().caches) {
      if (cache.spec.api_version != api_version || cache.spec.kind != kind) continue;
      resource.plural = cache.resource.substr(0, cache.resource.find('.'));
      resource.namespaced = !cache.cluster_scoped;
      resource.has_status = true;
      return std::make_shared<const api::Resource>(std::move(resource));
    }
  }
  for (const auto& [object, place] : files_) {
    if (object["apiVersion"] != api_version || object["kind"] != kind) continue;
    resource.namespaced = object["metadata"].contains("namespace") || !object["metadata"].contains("uid");
    resource.has_status = true;
    return std::make_shared<const api::Resource>(std::move(resource));
  }
  return nullptr;
}

// With no cluster any kind is accepted, so a "sandbox" would silently be another kind than a Sandbox.
void Kinds::check_spelling(const api::Resource& resource) const {
  for (const bridge::Instance& plugin : plugins_) {
    for (const bridge::Declarations::Cache& cache : plugin.declarations().caches) {
      if (cache.resource == crd_name_of(resource) && cache.spec.kind != resource.kind)
        throw Error(Code::NoSuchKind,
                    concat("the kind ", quote(resource.kind), " is spelled ", cache.spec.kind));
    }
  }
}

Json Kinds::added_crd(std::string_view group, std::string_view kind) const {
  const std::scoped_lock lock(mutex_);
  for (const Json& crd : added_crds_) {
    if (defines(crd, group, kind)) return crd;
  }
  return {};
}

Json Kinds::crd_of_plugins(std::string_view group, std::string_view kind) const {
  for (const bridge::Instance& plugin : plugins_) {
    for (const auto& [name, text] : plugin.declarations().crds) {
      if (name.substr(name.find('.') + 1) != group) continue;
      if (Json crd = Json::parse(text); defines(crd, group, kind)) return crd;
    }
  }
  return {};
}

std::shared_ptr<const api::Resource> Kinds::find_by_plural(std::string_view api_version,
                                                           std::string_view plural,
                                                           const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  for (const auto& [key, resource] : resources_) {
    if (resource->plural == plural && resource->api_version() == api_version) return resource;
  }
  std::vector<Json> crds = added_crds_;
  lock.unlock();
  const std::string crd_name = concat(plural, ".", group_of(api_version));
  for (const bridge::Instance& plugin : plugins_) {
    for (const auto& [name, text] : plugin.declarations().crds) {
      if (name == crd_name) crds.push_back(Json::parse(text));
    }
  }
  for (const Json& crd : crds) {
    if (crd["metadata"]["name"] == crd_name)
      return resolve(api_version, crd["spec"]["names"]["kind"].as_string(), scope);
  }
  return nullptr;
}

bool Kinds::is_installed(const api::Resource& resource) const {
  const std::scoped_lock lock(mutex_);
  return !missing_crds_.contains(crd_name_of(resource));
}

std::set<std::string> Kinds::missing_crds() const {
  const std::scoped_lock lock(mutex_);
  return missing_crds_;
}

const Json& Kinds::schema_of(const api::Resource& resource, const os::CancelScope& scope) {
  const std::scoped_lock lock(schema_mutex_);
  const std::string key = concat(resource.api_version(), " ", resource.kind);
  if (const auto known = schemas_.find(key); known != schemas_.end()) return known->second;
  const Json crd = is_builtin_group(resource.group) ? Json() : effective_crd(resource, scope);
  return schemas_[key] = served_version(crd, resource.version)["schema"]["openAPIV3Schema"];
}

// Returns the CRD that the cluster would have once the files were applied and the host were running. A host
// updates only the CRDs that it has installed itself, so another installer's CRD stays, and may prune fields
// that the plugin writes.
Json Kinds::effective_crd(const api::Resource& resource, const os::CancelScope& scope) {
  if (Json added = added_crd(resource.group, resource.kind); !added.is_null()) return added;
  Json declared = crd_of_plugins(resource.group, resource.kind);
  if (!is_installed(resource)) return declared;
  json::ObjectPtr found;
  try {
    found = source_.get(client::crd_resource(), {}, crd_name_of(resource), {}, scope);
  } catch (const Error& error) {
    // A namespace-scoped host may not read CRDs.
    if (error.http_code() != 403) throw;
  }
  if (!found) return declared;
  Json installed = Json::parse(found->text());
  const bool is_replaced =
      !declared.is_null() && config_.cluster.install_crds && api::belongs_to_host(installed, config_.name);
  return is_replaced ? declared : installed;
}

json::ObjectPtr Kinds::convert(const json::ObjectPtr& object, std::string_view api_version) const {
  if (!object || object->field(Field::ApiVersion) == api_version) return object;
  const webhook::Conversion request{object->text(), object->field(Field::ApiVersion),
                                    object->field(Field::Kind), api_version};
  for (bridge::Instance& plugin : plugins_) {
    for (const bridge::Handles::Conversion& conversion : plugin.handles().conversions) {
      if (conversion.group == group_of(api_version) && conversion.kind == request.kind)
        return json::Object::read(bridge::convert(plugin, conversion, request, {}));
    }
  }
  return json::Object::read(object->text(), {.api_version = std::string(api_version)});
}

}  // namespace davit::plan
