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
  return {reasons::kind_not_found, concat("it is not served in ", entry.api_version)};
}

// Returns if the CRD is about to serve the entry's kind.
void check_existing_crd(const Object& crd, const Entry& entry) {
  const Json& accepted = davit::find_condition(crd["status"], "NamesAccepted");
  if (accepted["status"] == "False") {
    throw ConditionError(reasons::kind_conflict,
                         concat("the CRD ", crd.name(), " is refused: ", accepted["message"].as_string()));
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
      // Watched even if it fails what follows, so that its finalizers are still released.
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

// Nothing if the kind has been defined, and is not served yet.
std::optional<davit::Resource> EntryChecker::discover_or_define(Context& ctx, const Movie& movie,
                                                                const Entry& entry) {
  if (is_disallowed_kind(entry.api_version, entry.kind))
    throw ConditionError(reasons::kind_not_allowed, "no Movie may operate it");
  try {
    auto resource = ctx.discover(entry.api_version, entry.kind);
    if (resource && resource->cluster_scoped) {
      throw ConditionError(reasons::kind_not_allowed,
                           "it is cluster-scoped, and a Movie sees only its own namespace");
    }
    if (!resource && !entry.define) throw not_served(entry);
    if (!resource) define(ctx, movie, entry);
    return resource;
  } catch (const davit::Error& error) {
    // With no answer nothing is known, but one API that is down must not hold up the other entries.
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
  // Else two Movies could both take the last place.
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
    ctx.info("defined a kind", {{"crd", name_of(desired)}});
  } catch (const davit::Error& error) {
    if (error.is_rejection()) throw ConditionError(reasons::kind_conflict, error.what());
    if (!error.is_already_exists()) throw;
  }
}

void EntryChecker::check_status(const Context& ctx, const Object& movie, const Entry& entry,
                                const davit::Resource& resource) const {
  // Without one, each report would be a change that starts another Play.
  if (!resource.has_status)
    throw ConditionError(reasons::no_status_subresource, "writeStatus needs a status subresource");
  for (Object& listed : ctx.lookup(shared_.movies_by_kind, in_namespace(movie.ns(), entry.group_kind()))) {
    // Moved out of the list, so that only one Movie is held parsed at a time.
    const Object other = std::move(listed);
    if (writes_status_first(other.json(), movie.json(), entry.group_kind())) {
      throw ConditionError(reasons::kind_conflict,
                           concat("the older Movie ", other.name(), " writes its status"));
    }
  }
}

void EntryChecker::check_service_account(Context& ctx, const Movie& movie, const Entry& entry,
                                         const davit::Resource& resource) {
  const Json user = davit::service_account_user(movie.ns, movie.service_account);
  const auto require = [&](std::string_view verb, std::string_view subresource = {}) {
    const std::string service_account = concat("the service account ", movie.service_account);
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
