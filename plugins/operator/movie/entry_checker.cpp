#include "operator/movie/entry_checker.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace kuberik {
namespace {

using davit::Code;
using davit::concat;
using davit::Context;
using davit::Object;

ConditionError not_served(const Entry& entry) {
  return {reasons::kind_not_found, concat("the API server does not serve this kind in ", entry.api_version)};
}

// Throws a `ConditionError` unless the existing CRD is about to serve the entry's kind.
void check_existing_crd(const Object& crd, const Entry& entry) {
  const Json& accepted = davit::find_condition(crd["status"], "NamesAccepted");
  if (accepted["status"] == "False") {
    throw ConditionError(
        reasons::kind_conflict,
        concat("the CRD ", crd.name(), " was not accepted: ", accepted["message"].as_string()));
  }
  if (const Json& kind = crd["spec"]["names"]["kind"]; kind != entry.kind) {
    throw ConditionError(reasons::kind_conflict,
                         concat("the CRD ", crd.name(), " defines ", kind.as_string()));
  }
  const auto serves_it = [&](const Json& version) {
    return version["name"] == davit::version_of(entry.api_version) && version["served"].as_bool();
  };
  if (std::ranges::none_of(crd["spec"]["versions"].items(), serves_it)) throw not_served(entry);
}

std::size_t count_defined_crds(Context& ctx) {
  const auto ours = ctx.fetch_all(crd_kind, {.labels = concat(labels::managed_by, "=davit")});
  const std::string suffix = concat(".", defined_group);
  return static_cast<std::size_t>(
      std::ranges::count_if(ours, [&](const Object& crd) { return crd.name().ends_with(suffix); }));
}

EntryCheck check_of_watch_error(const davit::Error& error, const Entry& entry) {
  if (error.code() == Code::NoSuchKind) return {not_served(entry)};
  if (error.code() == Code::NotSynced) return {ConditionError(reasons::not_synced, error.what()), true};
  return {ConditionError(reasons::host_forbidden, error.what())};
}

}  // namespace

std::vector<EntryCheck> EntryChecker::check(Context& ctx, const Object& object, const Movie& movie) {
  std::vector<EntryCheck> checks;
  std::vector<davit::Source> sources;
  for (const Entry& entry : movie.entries) {
    EntryCheck& result = checks.emplace_back();
    try {
      const auto resource = discover_or_define(ctx, movie, entry);
      if (!resource) {
        result = {not_served(entry), true};
        continue;
      }
      result.has_status = resource->has_status;
      // Watch the kind even if the checks below fail, so that finalizers are still removed from its objects.
      sources.push_back(source_of(movie, entry));
      if (entry.write_status) check_status(ctx, object, entry, *resource);
      check_service_account(ctx, movie, entry, *resource);
    } catch (const ConditionError& problem) {
      result.problem = problem;
    }
  }

  ctx.keep_watching(shared_.objects, sources);
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const Entry& entry = movie.entries[i];
    if (checks[i].problem) continue;
    if (const auto error = ctx.watched(shared_.objects, source_of(movie, entry)).problem)
      checks[i] = check_of_watch_error(*error, entry);
  }
  return checks;
}

// Returns the kind's resource from discovery. Returns nothing if its CRD exists, or was just created, but is
// not served yet.
std::optional<davit::Resource> EntryChecker::discover_or_define(Context& ctx, const Movie& movie,
                                                                const Entry& entry) {
  if (is_disallowed_kind(entry.api_version, entry.kind))
    throw ConditionError(reasons::kind_not_allowed, "no Movie may operate this kind");
  try {
    auto resource = ctx.discover(entry.api_version, entry.kind);
    if (resource && resource->cluster_scoped) {
      throw ConditionError(reasons::kind_not_allowed,
                           "this kind is cluster-scoped, and a Movie sees only its own namespace");
    }
    if (!resource && !entry.define) throw not_served(entry);
    if (!resource) define(ctx, movie, entry);
    return resource;
  } catch (const davit::Error& error) {
    // If the API server did not answer, nothing is known and the reconcile fails. An error response affects
    // only this entry, so that one API that is down does not block the others.
    if (error.code() != Code::Refused) throw;
    throw ConditionError(is_forbidden(error) ? reasons::host_forbidden : reasons::kind_not_found,
                         error.what());
  }
}

void EntryChecker::define(Context& ctx, const Movie& movie, const Entry& entry) {
  if (!policy_.namespaces.contains("*") && !policy_.namespaces.contains(movie.ns)) {
    throw ConditionError(reasons::definition_not_allowed,
                         concat("namespace ", movie.ns, " is not in the setting crdNamespaces"));
  }
  const Json desired = desired_crd(entry);
  // Without the lock, two Movies could both create the last CRD that maxDefinitions allows.
  const std::scoped_lock lock(define_mutex_);
  if (const auto existing = ctx.fetch(crd_kind, {.name = std::string(name_of(desired))})) {
    check_existing_crd(*existing, entry);
    return;
  }
  if (count_defined_crds(ctx) >= policy_.max_definitions) {
    throw ConditionError(reasons::definition_not_allowed, concat("the setting maxDefinitions allows only ",
                                                                 policy_.max_definitions, " kinds"));
  }
  try {
    ctx.create(desired);
    ctx.info("created the CRD for a Movie's kind", {{"crd", name_of(desired)}});
  } catch (const davit::Error& error) {
    if (error.is_rejection()) throw ConditionError(reasons::kind_conflict, error.what());
    if (!error.is_already_exists()) throw;
  }
}

void EntryChecker::check_status(const Context& ctx, const Object& movie, const Entry& entry,
                                const davit::Resource& resource) const {
  // Without a status subresource, each status write would be a change that starts another Play.
  if (!resource.has_status)
    throw ConditionError(reasons::no_status_subresource, "writeStatus needs a status subresource");
  for (Object& listed : ctx.lookup(shared_.movies_by_kind, in_namespace(movie.ns(), entry.group_kind()))) {
    // Move the Movie out of the list, so that only one parsed Movie is in memory at a time.
    const Object other = std::move(listed);
    if (writes_status_first(other.json(), movie.json(), entry.group_kind())) {
      throw ConditionError(reasons::kind_conflict, concat("the older Movie ", other.name(),
                                                          " already writes the status of this kind"));
    }
  }
}

void EntryChecker::check_service_account(Context& ctx, const Movie& movie, const Entry& entry,
                                         const davit::Resource& resource) {
  const Json user = davit::service_account_user(movie.ns, movie.service_account);
  const auto require = [&](std::string_view verb, std::string_view subresource = {}) {
    const std::string service_account = concat("the ServiceAccount ", movie.service_account);
    const std::string operation =
        concat(verb, " ", resource.plural, subresource.empty() ? "" : "/", subresource);
    try {
      if (access_.allows(ctx, user,
                         {verb, davit::group_of(entry.api_version), resource.plural, subresource, movie.ns}))
        return;
    } catch (const davit::Error& error) {
      throw ConditionError(reasons::forbidden, concat("cannot tell whether ", service_account, " may ",
                                                      operation, ": ", error.what()));
    }
    throw ConditionError(reasons::forbidden, concat(service_account, " may not ", operation));
  };
  for (const std::string_view verb : {"list", "watch", "get"}) require(verb);
  if (!entry.on_delete.empty()) require("patch");
  if (entry.write_status) require("patch", "status");
}

}  // namespace kuberik
