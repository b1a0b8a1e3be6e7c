#include "sandbox/extensions/warmpool/stock.hpp"

#include "sandbox/core/names.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace sandbox {
namespace {

using davit::Context;
using davit::Object;

// The cache can drop a write of ours with no event, if a new list shows that it was undone at once.
constexpr std::chrono::minutes stocktaking_interval(1);

std::string_view name_of_member(const Member& member) {
  return member.sandbox.name();
}

auto place_of(auto& members, std::string_view name) {
  return std::ranges::lower_bound(members, name, {}, name_of_member);
}

// The tree is not kept, since it is several times the size of the text.
Member read_member(Object sandbox) {
  MemberFacts facts = MemberFacts::of(davit::Json::parse(sandbox.text()));
  return {std::move(sandbox), std::move(facts)};
}

}  // namespace

bool is_member(const Object& sandbox, const Object& pool) {
  return sandbox.is_owned_by(pool) && sandbox.label(labels::warm_pool) == name_hash(pool.name());
}

std::vector<const MemberFacts*> facts_of(const std::vector<Member>& members) {
  std::vector<const MemberFacts*> facts;
  facts.reserve(members.size());
  for (const Member& member : members) facts.push_back(&member.facts);
  return facts;
}

void Stock::note(const davit::Key& pool, std::string_view sandbox) {
  const std::scoped_lock lock(mutex_);
  if (const auto shelf = shelves_.find(pool); shelf != shelves_.end()) shelf->second.changed.emplace(sandbox);
}

Stock::Census Stock::census(const Context& ctx, const Object& pool) {
  const std::scoped_lock lock(mutex_);
  Census census;
  for (const auto& [sandbox, facts] : refresh(ctx, pool).members) {
    census.live += facts.terminating ? 0 : 1;
    census.ready += !facts.terminating && facts.ready ? 1 : 0;
  }
  return census;
}

Stock::Agenda Stock::agenda(const Context& ctx, const Object& pool, std::int64_t replicas,
                            const Blueprint* only_fresh) {
  const std::scoped_lock lock(mutex_);
  const std::vector<Member>& members = refresh(ctx, pool).members;
  if (std::ssize(members) > replicas) return {members};
  Agenda agenda;
  for (const Member& member : members) {
    if (!member.facts.ready || (only_fresh && only_fresh->is_stale(member.facts))) {
      agenda.members.push_back(member);
    } else {
      ++agenda.sound;
    }
  }
  return agenda;
}

Stock::Offer Stock::reserve(const Context& ctx, const Object& pool, const Blueprint* only_fresh,
                            std::string_view preferred) {
  const davit::Key key = pool.key();
  std::unique_lock lock(mutex_);
  Shelf& shelf = refresh(ctx, pool);
  const Member* chosen = nullptr;
  // A write of this host shows in the cache before its event says so.
  while (!chosen || !check(ctx, pool, shelf, std::string(chosen->sandbox.name()))) {
    const std::vector<const Member*> free = unreserved(key, shelf);
    const auto named = std::ranges::lower_bound(free, preferred, {},
                                                [](const Member* member) { return member->sandbox.name(); });
    if (named != free.end() && (*named)->sandbox.name() == preferred &&
        is_eligible((*named)->facts, only_fresh)) {
      chosen = *named;
      continue;
    }
    std::vector<const MemberFacts*> facts(free.size());
    std::ranges::transform(free, facts.begin(), [](const Member* member) { return &member->facts; });
    const auto best = best_member(facts, only_fresh);
    if (!best) return {.more_coming = any_lacks_only_an_address(facts, only_fresh)};
    chosen = free[*best];
  }

  auto member = std::make_unique<const Object>(chosen->sandbox);
  const auto entry = reserved_.emplace(key, member->name());
  lock.unlock();
  return {Reservation(member.release(), [this, entry](const Object* held) {
    const std::unique_ptr<const Object> owned(held);
    note(entry->first, owned->name());
    const std::scoped_lock releasing(mutex_);
    reserved_.erase(entry);
  })};
}

std::vector<const Member*> Stock::unreserved(const davit::Key& pool, const Shelf& shelf) const {
  std::vector<const Member*> free(shelf.members.size());
  std::ranges::transform(shelf.members, free.begin(), [](const Member& member) { return &member; });
  for (auto [entry, end] = reserved_.equal_range(pool); entry != end; ++entry) {
    const auto place = place_of(shelf.members, entry->second);
    if (place != shelf.members.end() && place->sandbox.name() == entry->second)
      free[static_cast<std::size_t>(place - shelf.members.begin())] = nullptr;
  }
  std::erase(free, nullptr);
  return free;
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

Stock::Shelf& Stock::refresh(const Context& ctx, const Object& pool) {
  Shelf& shelf = shelves_[pool.key()];
  if (shelf.pool_uid != pool.uid() || Clock::now() >= shelf.next_stocktaking) take_stock(ctx, pool, shelf);
  for (; !shelf.changed.empty(); shelf.changed.erase(shelf.changed.begin()))
    check(ctx, pool, shelf, *shelf.changed.begin());
  return shelf;
}

void Stock::take_stock(const Context& ctx, const Object& pool, Shelf& shelf) const {
  std::vector<Member> current;
  for (Object& sandbox : ctx.owned_by(sandboxes_, pool)) {
    if (!is_member(sandbox, pool)) continue;
    const auto known = place_of(shelf.members, sandbox.name());
    const bool unchanged = known != shelf.members.end() && known->sandbox.raw() == sandbox.raw();
    current.push_back(unchanged ? *known : read_member(std::move(sandbox)));
  }
  shelf.members = std::move(current);
  shelf.changed.clear();
  shelf.pool_uid = pool.uid();
  shelf.next_stocktaking = Clock::now() + stocktaking_interval;
}

bool Stock::check(const Context& ctx, const Object& pool, Shelf& shelf, const std::string& name) const {
  auto sandbox = ctx.get(sandboxes_, {std::string(pool.ns()), name});
  if (sandbox && !is_member(*sandbox, pool)) sandbox.reset();
  const auto place = place_of(shelf.members, name);
  if (place == shelf.members.end() || place->sandbox.name() != name) {
    if (!sandbox) return true;
    shelf.members.insert(place, read_member(std::move(*sandbox)));
  } else if (!sandbox) {
    shelf.members.erase(place);
  } else if (sandbox->raw() != place->sandbox.raw()) {
    *place = read_member(std::move(*sandbox));
  } else {
    return true;
  }
  return false;
}

}  // namespace sandbox
