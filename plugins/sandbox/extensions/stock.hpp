#pragma once

#include "caches.hpp"
#include "pool_plan.hpp"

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
  std::shared_ptr<const MemberFacts> facts;
};

std::vector<const MemberFacts*> facts_of(const std::vector<Member>& members);

/// The members of each pool, shared by the pools and the claims. Safe from any thread.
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

  explicit Stock(davit::Cache sandboxes) : sandboxes_(sandboxes) {}

  /// The Sandboxes that the pool controls and that have its label.
  std::vector<Member> members(const davit::Context& ctx, const davit::Object& pool);

  /// Reserves the member named `preferred` if a claim may take it, or else the best one.
  Offer reserve(const davit::Context& ctx, const davit::Object& pool, const Blueprint* only_fresh,
                std::string_view preferred);

  /// The template's blueprint, worked out once for each version of it.
  Blueprint blueprint(const davit::Object& pool, const davit::Object& sandbox_template);

  void forget(const davit::Key& pool);

 private:
  struct Shelf {
    /// In the order of the cache, and holding its objects, so that an unchanged one is known by its address.
    std::vector<Member> members;
    std::string template_version;
    Blueprint blueprint;
  };

  const std::vector<Member>& refresh(const davit::Context& ctx, const davit::Object& pool);

  const davit::Cache sandboxes_;
  std::mutex mutex_;
  std::map<davit::Key, Shelf> shelves_;
  std::set<std::string, std::less<>> reserved_;
};

}  // namespace sandbox
