#pragma once

#include "sandbox/router/activity.hpp"
#include "sandbox/router/periodic_tasks.hpp"
#include "sandbox/router/recent_map.hpp"
#include "sandbox/router/route_table.hpp"

#include <davit/serve.hpp>
#include <davit/setup.hpp>

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox::router {

/// Writes `davit/last-activity` on the Sandboxes that are in use, which keeps them running or resumes them.
/// This class is thread-safe.
///
/// A Sandbox is tracked from its first request until the stored time has passed with no request open. Its key
/// is reconciled whenever that time passes.
class ActivityRecorder {
 public:
  ActivityRecorder(davit::Setup& setup, const davit::Listener& listener, RouteTable& routes,
                   PeriodicTasks& tasks);

  /// Notes that a request for the Sandbox is open now, and starts a write if one is due. The requests that
  /// are held for the Sandbox's key are released after that write. Returns false if the latest write failed.
  bool note_request(davit::Context& ctx, const davit::Key& sandbox, std::string_view tag,
                    const IdleState& idle);
  void note_end(davit::Context& ctx, std::string_view tag);

 private:
  struct Tracked {
    /// The stored time, as it was last seen.
    davit::Time recorded;
    /// The time of the latest activity that still needs a write.
    std::optional<davit::Time> unrecorded;
    bool is_failing = false;
  };

  davit::Result reconcile(davit::Context& ctx, const davit::Key& sandbox);
  /// Returns the time that is stored afterwards.
  davit::Time record(davit::Context& ctx, const davit::Key& sandbox, davit::Time activity);
  void note_failure(const davit::Context& ctx, const davit::Key& sandbox);
  void track_open_requests(davit::Context& ctx);

  const davit::Listener& listener_;
  RouteTable& routes_;
  davit::Controller controller_;

  std::mutex mutex_;
  StringMap<Tracked> tracked_;
};

}  // namespace sandbox::router
