#pragma once

#include "sandbox/core/requeue.hpp"
#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include <davit/context.hpp>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sandbox {

/// The functions through which `PoolCache` reads Sandboxes. It calls them with its mutex held, so they must
/// not call it back.
struct SandboxReader {
  /// Returns a reader of the host's cache of Sandboxes. The reader must not outlive `ctx`.
  static SandboxReader of(const davit::Context& ctx, davit::Cache sandboxes);

  std::function<std::optional<davit::Object>(const davit::Key&)> get;
  /// Returns the Sandboxes that `owner` controls, sorted by name.
  std::function<std::vector<davit::Object>(const davit::Object& owner)> owned_by;
};

struct PooledSandbox {
  davit::Object sandbox;
  SandboxSummary summary;
};

/// A pool's members are the Sandboxes that it controls and that have its label.
bool is_in_pool(const davit::Object& sandbox, const davit::Object& pool);

std::vector<const SandboxSummary*> summaries_of(const std::vector<PooledSandbox>& sandboxes);

/// The members of each pool, shared by the pools and the claims. Safe from any thread.
///
/// It reads again only the members of which it is told, so that a claim costs little more in a large pool.
///
/// Its reservations only keep concurrent claims from all going for the same member. That no Sandbox serves
/// two claims rests on the version in the adoption's write.
class PoolCache {
 public:
  /// Ends when it is destroyed.
  using Reservation = std::shared_ptr<const davit::Object>;
  struct ReserveResult {
    Reservation pooled;
    /// With no member: whether there are some that only lack an address as yet.
    bool ip_pending = false;
  };

  /// It leaves out members that are being deleted.
  struct ReplicaCounts {
    std::int64_t live = 0;
    std::int64_t ready = 0;
  };
  /// What a pool has to decide about.
  struct Candidates {
    std::vector<PooledSandbox> sandboxes;
    /// How many more there are, of which none can be due to go.
    std::int64_t healthy = 0;
  };

  /// Says that a Sandbox which is or was the pool's has changed.
  void mark_changed(const davit::Key& pool, std::string_view sandbox);

  ReplicaCounts count_replicas(const SandboxReader& reader, const davit::Object& pool);
  /// All members if there are more than `replicas`. Else those that are not Ready, or are stale.
  Candidates candidates(const SandboxReader& reader, const davit::Object& pool, std::int64_t replicas,
                        const TemplateRevision* required);

  /// Reserves the member named `preferred` if a claim may take it, or else the best one.
  ReserveResult reserve(const SandboxReader& reader, const davit::Object& pool,
                        const TemplateRevision* required, std::string_view preferred);

  /// The template's blueprint, worked out once for each version of it.
  TemplateRevision revision(const davit::Object& pool, const davit::Object& sandbox_template);

  void remove_pool(const davit::Key& pool);

 private:
  struct PoolEntry {
    std::string pool_uid;
    Clock::time_point next_resync;
    /// In order of name.
    std::vector<PooledSandbox> sandboxes;
    std::set<std::string, std::less<>> changed;
    std::string template_version;
    TemplateRevision revision;
  };

  PoolEntry& refresh(const SandboxReader& reader, const davit::Object& pool);
  static void resync(const SandboxReader& reader, const davit::Object& pool, PoolEntry& entry);
  /// Returns whether the shelf was right about that Sandbox.
  static bool sync_one(const SandboxReader& reader, const davit::Object& pool, PoolEntry& entry,
                       const std::string& name);
  [[nodiscard]] std::vector<const PooledSandbox*> unreserved(const davit::Key& pool,
                                                             const PoolEntry& entry) const;

  std::mutex mutex_;
  std::map<davit::Key, PoolEntry> entries_;
  /// The names of members, by pool.
  std::multimap<davit::Key, std::string> reserved_;
};

}  // namespace sandbox
