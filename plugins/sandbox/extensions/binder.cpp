#include "binder.hpp"

#include "../names.hpp"
#include "../pacing.hpp"
#include "../status.hpp"
#include "claimed_sandbox.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;

// From the claim's creation. A member that is nearly there beats a cold start.
constexpr std::chrono::seconds wait_for_address(2);

// Clients give up on these reasons, so a cache that is merely behind must never cause one.
Object require(Context& ctx, davit::Cache cache, const davit::Kind& kind, const davit::Key& key,
               std::string_view reason) {
  auto found = ctx.get(cache, key);
  if (!found && davit::is_dns_subdomain(key.name)) found = ctx.fetch(kind, key);
  if (!found) throw Rejection(reason, concat("there is no ", kind.name, " ", davit::quote(key.name)));
  return std::move(*found);
}

// The same goes for what a template forbids, which may have just been allowed.
Json confirmed_cold_sandbox(Context& ctx, const Object& claim, const Object& sandbox_template) {
  try {
    return cold_sandbox(claim.json(), sandbox_template.json());
  } catch (const Rejection&) {
    const auto current = ctx.fetch(template_kind, sandbox_template.key());
    if (!current) throw;
    return cold_sandbox(claim.json(), current->json());
  }
}

Rejection name_is_taken(const Object& claim) {
  return {reasons::error, concat("the Sandbox ", claim.name(), " exists, and is not this claim's")};
}

}  // namespace

std::string_view named_sandbox(const Object& claim) {
  return claim["metadata"]["annotations"][annotations::sandbox_name].as_string(
      claim.label(annotations::sandbox_name).value_or(""));
}

std::optional<Object> Binder::bound(Context& ctx, const Object& claim) const {
  std::vector<Object> owned = ctx.owned_by(caches_.sandboxes, claim);
  if (owned.empty()) return std::nullopt;
  const auto is_published = [&](const Object& one) {
    return claim["status"]["sandbox"]["name"] == one.name();
  };
  if (const auto published = std::ranges::find_if(owned, is_published); published != owned.end()) {
    std::iter_swap(owned.begin(), published);
  }
  // A host that was killed can leave an adoption in flight, which lands after its successor has made another.
  for (const Object& extra : std::span(owned).subspan(1)) ctx.remove(extra);
  return std::move(owned.front());
}

std::optional<Object> Binder::bind(Context& ctx, const Object& claim, std::optional<Doubt>& doubt) const {
  check_additional_metadata(claim.json(), label_domains_);
  const Source source = source_of(ctx, claim);
  // Sending the same write again settles it: of the two, only one can succeed.
  if (doubt && !doubt->member) return start_cold(ctx, claim, source, doubt);
  if (doubt) {
    if (auto sandbox = adopt(ctx, claim, source, Object(*doubt->member), doubt)) return sandbox;
  }

  if (ctx.get(caches_.sandboxes, claim.key())) throw name_is_taken(claim);
  if (must_start_cold(claim.json())) return start_cold(ctx, claim, source, doubt);

  std::optional<Blueprint> only_fresh;
  if (source.pool["spec"]["updateStrategy"]["type"] == "Recreate")
    only_fresh = stock_->blueprint(source.pool, source.sandbox_template);
  // Those that are lost stay reserved, since the cache may go on offering them for a moment.
  for (std::vector<Stock::Reservation> tried;;) {
    Stock::Offer offer =
        stock_->reserve(ctx, source.pool, only_fresh ? &*only_fresh : nullptr, named_sandbox(claim));
    if (!offer.member) {
      const davit::Time created = davit::parse_time(claim["metadata"]["creationTimestamp"].as_string());
      if ((offer.more_coming || !tried.empty()) && davit::now() < created + wait_for_address)
        return std::nullopt;
      return start_cold(ctx, claim, source, doubt);
    }
    if (auto sandbox = adopt(ctx, claim, source, *tried.emplace_back(std::move(offer.member)), doubt))
      return sandbox;
  }
}

void Binder::follow(Context& ctx, const Object& claim, const Object& sandbox) const {
  if (sandbox.deleting()) return;
  check_additional_metadata(claim.json(), label_domains_);
  std::optional<Object> sandbox_template;
  if (has_additional_metadata(claim.json())) {
    sandbox_template = source_of(ctx, claim).sandbox_template;
  } else if (const auto pool = ctx.get(caches_.pools, referenced(claim, "warmPoolRef"))) {
    sandbox_template = ctx.get(caches_.templates, referenced(*pool, "sandboxTemplateRef"));
  }
  if (sandbox_template)
    ctx.save(sandbox, with_claim_metadata(sandbox.json(), claim.json(), sandbox_template->json()));
}

Binder::Source Binder::source_of(Context& ctx, const Object& claim) const {
  Object pool = require(ctx, caches_.pools, pool_kind, referenced(claim, "warmPoolRef"), "WarmPoolNotFound");
  Object sandbox_template = require(ctx, caches_.templates, template_kind,
                                    referenced(pool, "sandboxTemplateRef"), "TemplateNotFound");
  return {std::move(pool), std::move(sandbox_template)};
}

// One write, conditional on the member's version. Returns none if someone else has changed it first.
std::optional<Object> Binder::adopt(Context& ctx, const Object& claim, const Source& source,
                                    const Object& member, std::optional<Doubt>& doubt) {
  const Json adopted = adopted_sandbox(member.json(), claim.json(), source.sandbox_template.json());
  try {
    Object sandbox = ctx.save(member, adopted);
    doubt.reset();
    return sandbox;
  } catch (const davit::Error& error) {
    if (may_have_happened(error)) doubt = Doubt{member};
    if (!error.is_conflict() && !error.is_not_found()) throw;
  }
  // The change may be our own: an earlier try, or one that the host repeated for us.
  auto current = ctx.fetch(sandbox_kind, member.key());
  if (current && current->is_owned_by(claim)) {
    doubt = Doubt{member};  // The cache has yet to show it.
    return current;
  }
  doubt.reset();
  return std::nullopt;
}

Object Binder::start_cold(Context& ctx, const Object& claim, const Source& source,
                          std::optional<Doubt>& doubt) {
  try {
    Object sandbox = ctx.create(confirmed_cold_sandbox(ctx, claim, source.sandbox_template));
    doubt.reset();
    return sandbox;
  } catch (const davit::Error& error) {
    if (may_have_happened(error)) doubt = Doubt{};
    if (!error.is_already_exists()) throw;
  }
  auto existing = ctx.fetch(sandbox_kind, claim.key());
  if (!existing || !existing->is_owned_by(claim)) {
    doubt.reset();
    throw name_is_taken(claim);
  }
  doubt = Doubt{};  // The cache has yet to show it.
  return std::move(*existing);
}

}  // namespace sandbox
