#include "operator/movie/guards.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace kuberik {
namespace {

using davit::Code;
using davit::concat;
using davit::Context;
using davit::Object;

Problem not_served(const Entry& entry) {
  return {reasons::kind_not_found, concat("it is not served in ", entry.api_version)};
}

// Returns if the CRD is about to serve the entry's kind.
void check_definition(const Object& crd, const Entry& entry) {
  const Json& accepted = davit::find_condition(crd["status"], "NamesAccepted");
  if (accepted["status"] == "False") {
    throw Problem(reasons::kind_conflict,
                  concat("the CRD ", crd.name(), " is refused: ", accepted["message"].as_string()));
  }
  if (const Json& kind = crd["spec"]["names"]["kind"]; kind != entry.kind) {
    throw Problem(reasons::kind_conflict, concat("the CRD ", crd.name(), " defines ", kind.as_string()));
  }
  const auto serves_it = [&](const Json& version) {
    return version["name"] == davit::version_of(entry.api_version) && version["served"].as_bool();
  };
  if (std::ranges::none_of(crd["spec"]["versions"].items(), serves_it)) throw not_served(entry);
}

std::size_t count_definitions(Context& ctx) {
  const auto ours = ctx.fetch_all(crd_kind, {.labels = concat(labels::managed_by, "=davit")});
  const std::string suffix = concat(".", defined_group);
  return static_cast<std::size_t>(
      std::ranges::count_if(ours, [&](const Object& crd) { return crd.name().ends_with(suffix); }));
}

Finding finding_of_watch(const davit::Error& error, const Entry& entry) {
  if (error.code() == Code::NoSuchKind) return {not_served(entry)};
  if (error.code() == Code::NotSynced) return {Problem(reasons::not_synced, error.what()), true};
  return {Problem(reasons::host_forbidden, error.what())};
}

}  // namespace

std::vector<Finding> Guards::check(Context& ctx, const Object& object, const Movie& movie) {
  std::vector<Finding> findings;
  std::vector<davit::Source> sources;
  for (const Entry& entry : movie.entries) {
    Finding& finding = findings.emplace_back();
    try {
      const auto resource = locate(ctx, movie, entry);
      if (!resource) {
        finding = {not_served(entry), true};
        continue;
      }
      finding.has_status = resource->has_status;
      // Watched even if it fails what follows, so that its finalizers are still released.
      sources.push_back(source_of(movie, entry));
      if (entry.write_status) check_status(ctx, object, entry, *resource);
      check_account(ctx, movie, entry, *resource);
    } catch (const Problem& problem) {
      finding.problem = problem;
    }
  }

  ctx.keep_watching(studio_.objects, sources);
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Entry& entry = movie.entries[i];
    if (findings[i].problem) continue;
    if (const auto error = ctx.watched(studio_.objects, source_of(movie, entry)).problem)
      findings[i] = finding_of_watch(*error, entry);
  }
  return findings;
}

// Nothing if the kind has been defined, and is not served yet.
std::optional<davit::Resource> Guards::locate(Context& ctx, const Movie& movie, const Entry& entry) {
  if (is_off_limits(entry.api_version, entry.kind))
    throw Problem(reasons::kind_not_allowed, "no Movie may operate it");
  try {
    auto resource = ctx.discover(entry.api_version, entry.kind);
    if (resource && resource->cluster_scoped) {
      throw Problem(reasons::kind_not_allowed,
                    "it is cluster-scoped, and a Movie sees only its own namespace");
    }
    if (!resource && !entry.define) throw not_served(entry);
    if (!resource) define(ctx, movie, entry);
    return resource;
  } catch (const davit::Error& error) {
    // With no answer nothing is known, but one API that is down must not hold up the other entries.
    if (error.code() != Code::Refused) throw;
    throw Problem(is_forbidden(error) ? reasons::host_forbidden : reasons::kind_not_found, error.what());
  }
}

void Guards::define(Context& ctx, const Movie& movie, const Entry& entry) {
  if (!policy_.namespaces.contains("*") && !policy_.namespaces.contains(movie.ns)) {
    throw Problem(reasons::definition_not_allowed,
                  concat("namespace ", movie.ns, " is not in the setting crdNamespaces"));
  }
  const Json desired = desired_definition(entry);
  // Else two Movies could both take the last place.
  const std::scoped_lock lock(defining_);
  if (const auto existing = ctx.fetch(crd_kind, {.name = std::string(name_of(desired))})) {
    check_definition(*existing, entry);
    return;
  }
  if (count_definitions(ctx) >= policy_.most) {
    throw Problem(reasons::definition_not_allowed,
                  concat("the setting maxDefinitions allows only ", policy_.most, " kinds"));
  }
  try {
    ctx.create(desired);
    ctx.info("defined a kind", {{"crd", name_of(desired)}});
  } catch (const davit::Error& error) {
    if (error.is_rejection()) throw Problem(reasons::kind_conflict, error.what());
    if (!error.is_already_exists()) throw;
  }
}

void Guards::check_status(const Context& ctx, const Object& movie, const Entry& entry,
                          const davit::Resource& resource) const {
  // Without one, each report would be a change that starts another Play.
  if (!resource.has_status)
    throw Problem(reasons::no_status_subresource, "writeStatus needs a status subresource");
  for (Object& listed : ctx.lookup(studio_.movies_by_kind, in_namespace(movie.ns(), entry.group_kind()))) {
    // Moved out of the list, so that only one Movie is held parsed at a time.
    const Object other = std::move(listed);
    if (writes_status_first(other.json(), movie.json(), entry.group_kind())) {
      throw Problem(reasons::kind_conflict, concat("the older Movie ", other.name(), " writes its status"));
    }
  }
}

void Guards::check_account(Context& ctx, const Movie& movie, const Entry& entry,
                           const davit::Resource& resource) {
  const Json user = davit::service_account_user(movie.ns, movie.account);
  const auto require = [&](std::string_view verb, std::string_view subresource = {}) {
    const std::string account = concat("the service account ", movie.account);
    const std::string deed = concat(verb, " ", resource.plural, subresource.empty() ? "" : "/", subresource);
    try {
      if (access_.allows(ctx, user,
                         {verb, davit::group_of(entry.api_version), resource.plural, subresource, movie.ns}))
        return;
    } catch (const davit::Error& error) {
      throw Problem(reasons::forbidden,
                    concat("cannot tell whether ", account, " may ", deed, ": ", error.what()));
    }
    throw Problem(reasons::forbidden, concat(account, " may not ", deed));
  };
  for (const std::string_view verb : {"list", "watch", "get"}) require(verb);
  if (!entry.on_delete.empty()) require("patch");
  if (entry.write_status) require("patch", "status");
}

}  // namespace kuberik
