#include "stock.hpp"

#include "../names.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace sandbox {

using davit::Object;

std::vector<const MemberFacts*> facts_of(const std::vector<Member>& members) {
  std::vector<const MemberFacts*> facts;
  facts.reserve(members.size());
  for (const Member& member : members) facts.push_back(member.facts.get());
  return facts;
}

std::vector<Member> Stock::members(const davit::Context& ctx, const Object& pool) {
  const std::scoped_lock lock(mutex_);
  return refresh(ctx, pool);
}

// The cache is read under the lock, so a member whose reservation has ended is seen as adopted.
Stock::Offer Stock::reserve(const davit::Context& ctx, const Object& pool, const Blueprint* only_fresh,
                            std::string_view preferred) {
  std::unique_lock lock(mutex_);
  std::vector<const Member*> free;
  std::vector<const MemberFacts*> facts;
  std::optional<std::size_t> chosen;
  for (const Member& member : refresh(ctx, pool)) {
    if (reserved_.contains(member.sandbox.uid())) continue;
    if (member.sandbox.name() == preferred && is_eligible(*member.facts, only_fresh)) chosen = free.size();
    free.push_back(&member);
    facts.push_back(member.facts.get());
  }
  if (!chosen) chosen = best_member(facts, only_fresh);
  if (!chosen) {
    return {.more_coming = std::ranges::any_of(facts, [&](const MemberFacts* member) {
              return !member->terminating && !member->has_address &&
                     !(only_fresh && only_fresh->is_stale(*member));
            })};
  }

  auto member = std::make_unique<const Object>(free[*chosen]->sandbox);
  reserved_.emplace(member->uid());
  lock.unlock();
  return {Reservation(member.release(), [this](const Object* held) {
    const std::unique_ptr<const Object> owned(held);
    const std::scoped_lock releasing(mutex_);
    reserved_.erase(reserved_.find(owned->uid()));
  })};
}

Blueprint Stock::blueprint(const Object& pool, const Object& sandbox_template) {
  const std::string version = davit::concat(sandbox_template.uid(), "/", sandbox_template.generation());
  const std::scoped_lock lock(mutex_);
  Shelf& shelf = shelves_[pool.key()];
  if (shelf.template_version != version) {
    shelf.blueprint = Blueprint::of(sandbox_template.json());
    shelf.template_version = version;
  }
  return shelf.blueprint;
}

void Stock::forget(const davit::Key& pool) {
  const std::scoped_lock lock(mutex_);
  shelves_.erase(pool);
}

const std::vector<Member>& Stock::refresh(const davit::Context& ctx, const Object& pool) {
  const std::string hash = name_hash(pool.name());
  std::vector<Member>& known = shelves_[pool.key()].members;
  std::vector<Member> current;
  current.reserve(known.size() + 1);
  auto earlier = known.begin();
  for (Object& sandbox : ctx.owned_by(sandboxes_, pool)) {
    if (sandbox.label(labels::warm_pool) != hash) continue;
    // Both lists are in order of name.
    while (earlier != known.end() && earlier->sandbox.raw() != sandbox.raw() &&
           earlier->sandbox.name() < sandbox.name())
      ++earlier;
    const bool unchanged = earlier != known.end() && earlier->sandbox.raw() == sandbox.raw();
    auto facts =
        unchanged ? earlier->facts
                  : std::make_shared<const MemberFacts>(MemberFacts::of(davit::Json::parse(sandbox.text())));
    current.push_back({std::move(sandbox), std::move(facts)});
  }
  return known = std::move(current);
}

}  // namespace sandbox
