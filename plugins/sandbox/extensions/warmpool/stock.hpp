#pragma once

#include "sandbox/core/pacing.hpp"
#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sandbox {

struct Member {
  davit::Object sandbox;
  MemberFacts facts;
};

/// A pool's members are the Sandboxes that it controls and that have its label.
bool is_member(const davit::Object& sandbox, const davit::Object& pool);

std::vector<const MemberFacts*> facts_of(const std::vector<Member>& members);

/// The members of each pool, shared by the pools and the claims. Safe from any thread.
///
/// It reads again only the members of which it is told, so that a claim costs little more in a large pool.
///
/// Its reservations only keep concurrent claims from all going for the same member. That no Sandbox serves
/// two claims rests on the version in the adoption's write.
class Stock {
 public:
  /// Ends when it is destroyed.
  using Reservation = std::shared_ptr<const davit::Object>;
  struct Offer {
    Reservation member;
    /// With no member: whether there are some that only lack an address as yet.
    bool more_coming = false;
  };

  /// It leaves out members that are being deleted.
  struct Census {
    std::int64_t live = 0;
    std::int64_t ready = 0;
  };
  /// What a pool has to decide about.
  struct Agenda {
    std::vector<Member> members;
    /// How many more there are, of which none can be due to go.
    std::int64_t sound = 0;
  };

  explicit Stock(davit::Cache sandboxes) : sandboxes_(sandboxes) {}

  /// Says that a Sandbox which is or was the pool's has changed.
  void note(const davit::Key& pool, std::string_view sandbox);

  Census census(const davit::Context& ctx, const davit::Object& pool);
  /// All members if there are more than `replicas`. Else those that are not Ready, or are stale.
  Agenda agenda(const davit::Context& ctx, const davit::Object& pool, std::int64_t replicas,
                const Blueprint* only_fresh);

  /// Reserves the member named `preferred` if a claim may take it, or else the best one.
  Offer reserve(const davit::Context& ctx, const davit::Object& pool, const Blueprint* only_fresh,
                std::string_view preferred);

  /// The template's blueprint, worked out once for each version of it.
  Blueprint blueprint(const davit::Object& pool, const davit::Object& sandbox_template);

  void forget(const davit::Key& pool);

 private:
  struct Shelf {
    std::string pool_uid;
    Clock::time_point next_stocktaking;
    /// In order of name.
    std::vector<Member> members;
    std::set<std::string, std::less<>> changed;
    std::string template_version;
    Blueprint blueprint;
  };

  Shelf& refresh(const davit::Context& ctx, const davit::Object& pool);
  void take_stock(const davit::Context& ctx, const davit::Object& pool, Shelf& shelf) const;
  /// Returns whether the shelf was right about that Sandbox.
  bool check(const davit::Context& ctx, const davit::Object& pool, Shelf& shelf,
             const std::string& name) const;
  [[nodiscard]] std::vector<const Member*> unreserved(const davit::Key& pool, const Shelf& shelf) const;

  const davit::Cache sandboxes_;
  std::mutex mutex_;
  std::map<davit::Key, Shelf> shelves_;
  /// The names of members, by pool.
  std::multimap<davit::Key, std::string> reserved_;
};

}  // namespace sandbox
