#pragma once

#include "sandbox/router/periodic_tasks.hpp"
#include "sandbox/router/recent_map.hpp"
#include "sandbox/router/route_table.hpp"

#include <davit/serve.hpp>
#include <davit/setup.hpp>

#include <cstddef>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

namespace sandbox::router {

// Clients choose the method and Sandboxes choose the status. So that neither can make series without limit,
// these two functions return one of a few string literals.
std::string_view method_label(std::string_view method);
std::string_view code_label(int status);

/// Counts and times requests. This class is thread-safe.
///
/// The label `sandbox_namespace` is empty unless the request was admitted to a Sandbox that exists. A
/// namespace's series are removed once it has no Sandboxes.
class RequestMetrics {
 public:
  RequestMetrics(davit::Setup& setup, const davit::Listener& listener, const RouteTable& routes,
                 PeriodicTasks& tasks);

  void record(const davit::Context& ctx, const davit::EndedRequest& request);

 private:
  struct NamespaceSeries {
    std::set<std::pair<std::string_view, std::string_view>> methods_and_codes;
    /// A series is removed only after a whole interval without requests, so that its last value is scraped.
    bool was_used = false;
  };

  void remove_unused_series(const davit::Context& ctx);

  const RouteTable& routes_;
  davit::Metric requests_;
  davit::Metric durations_;

  std::mutex mutex_;
  StringMap<NamespaceSeries> namespaces_;
};

/// Counts and times wakes. All the requests that wait for one Sandbox to resume share one wake. This class is
/// thread-safe.
class WakeMetrics {
 public:
  explicit WakeMetrics(davit::Setup& setup);

  /// Adds a request to the Sandbox's wake, which begins if it is the first.
  void join(std::string_view tag);
  /// Removes a request whose client has left. The wake ends as "abandoned" if it was the last.
  void leave(const davit::Context& ctx, std::string_view tag);

  // Each of these ends the Sandbox's wake, unless another request has ended it already.
  void succeed(const davit::Context& ctx, std::string_view tag);
  void fail(const davit::Context& ctx, std::string_view tag, bool has_timed_out);

 private:
  struct Wake {
    Instant began;
    std::size_t requests = 0;
  };

  davit::Metric wakes_;
  davit::Metric durations_;

  std::mutex mutex_;
  StringMap<Wake> pending_;
};

}  // namespace sandbox::router
